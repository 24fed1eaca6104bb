"""The real LangBot, headless, against `sim provider` and `sim mcp`.

It is a 1.3 GB install, so pytest does not collect this file. `make langbot` runs it as a script, which
puts pytest into a network namespace, and with it LangBot and the servers.
"""

import json
import queue
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from websockets.sync.client import connect

from support import real
from support.consumers import serving
from support.fakes import bare_environment
from support.web import call, get, post

pytestmark = pytest.mark.timeout(900)

HOST = "127.0.0.1:5300"
SWITCHES = {
    "PLUGIN__ENABLE": "false",
    "BOX__ENABLED": "false",
    "SPACE__DISABLE_TELEMETRY": "true",
    "SPACE__DISABLE_MODELS_SERVICE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "PYTHONUNBUFFERED": "1",
}
# The plugin runtime is off, so the tools of LangBot's test plugin come over MCP too.
PLUGIN_TOOLS = {
    "qa_plugin_echo": {"returns": "qa-plugin-smoke:{{ args.text }}"},
    "qa_plugin_fail": {"error": "forced failure"},
}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="


class LangBot:
    def __init__(self, process, provider_url):
        self.provider_url = provider_url
        self._log = queue.SimpleQueue()
        self._headers = {"content-type": "application/json"}
        threading.Thread(target=self._follow, args=[process.stdout], daemon=True).start()
        self.wait_for_log("Running on")
        account = {"user": "tester@example.com", "password": "dummy-password"}
        self.api("POST", "/user/init", account)
        self._token = self.api("POST", "/user/auth", account)["token"]
        self._headers["authorization"] = f"Bearer {self._token}"
        self._workspace = self._headers["x-workspace-id"] = self.api("GET", "/workspaces")["workspaces"][0]["uuid"]
        self._provider = self.add_provider("openai-chat-completions")

    def _follow(self, lines):
        for line in lines:
            print(line, end="")
            self._log.put(line)
        self._log.put(None)

    def wait_for_log(self, text):
        assert any(text in line for line in iter(self._log.get, None)), "LangBot has exited"

    def api(self, method, path, body=None):
        answer = call(method, f"http://{HOST}/api/v1{path}", body, self._headers)
        assert (answer.status, answer.json["code"]) == (200, 0), answer.content
        return answer.json["data"]

    def add_provider(self, requester):
        provider = {"name": "sim", "requester": requester, "base_url": f"{self.provider_url}/v1", "api_keys": ["dummy"]}
        return self.api("POST", "/provider/providers", provider)["uuid"]

    def add_mcp_server(self, url):
        self.api("POST", "/mcp/servers", {"name": "sim", "mode": "remote", "enable": True, "extra_args": {"url": url}})
        while "qa_mcp_echo" not in str(self.api("GET", "/tools")):
            time.sleep(0.1)

    def _add_model(self, name, abilities, extra_args):
        model = {"name": name, "provider_uuid": self._provider, "abilities": abilities, "extra_args": extra_args}
        return self.api("POST", "/provider/models/llm", model)["uuid"]

    @contextmanager
    def chat(self, *models, abilities=("func_call", "vision"), extra_args=None, remove_think=False, system=()):
        """A debug chat with a new pipeline. The first model is its primary one, and the rest are fallbacks."""
        primary, *fallbacks = [self._add_model(name, abilities, extra_args or {}) for name in models or ["qa"]]
        path = "/pipelines/" + self.api("POST", "/pipelines", {"name": "test", "description": ""})["uuid"]
        config = self.api("GET", path)["pipeline"]["config"]
        config["ai"]["local-agent"]["model"] = {"primary": primary, "fallbacks": fallbacks}
        config["ai"]["local-agent"]["prompt"] += [{"role": "system", "content": text} for text in system]
        config["output"]["misc"]["remove-think"] = remove_think
        self.api("PUT", path, {"config": config})
        url = f"ws://{HOST}/api/v1{path}/ws/connect?session_type=person"
        with connect(url, origin=f"http://{HOST}", max_queue=None, ping_interval=None) as socket:
            socket.send(json.dumps({"type": "authenticate", "token": self._token, "workspace_uuid": self._workspace}))
            assert json.loads(socket.recv())["type"] == "connected"
            yield Chat(socket)

    def ask(self, text, *models, stream=True, image=False, **options):
        with self.chat(*models, **options) as chat:
            return chat.ask(text, stream, image)

    def configure(self, **config):
        assert post(f"{self.provider_url}/__qa/config", {"config": config}).status == 200

    def requests(self, *fields):
        records = get(f"{self.provider_url}/__qa/config").json["recent_requests"]
        return [tuple(record[field] for field in fields) for record in records]


class Chat:
    def __init__(self, socket):
        self._socket = socket

    def send(self, text, stream=True, image=False):
        parts = [
            {"type": "Plain", "text": text},
            *[{"type": "Image", "base64": f"data:image/png;base64,{PIXEL}"}] * image,
        ]
        self._socket.send(json.dumps({"type": "message", "message": parts, "stream": stream}))

    def ask(self, text, stream=True, image=False):
        self.send(text, stream, image)
        replies = (frame["data"] for frame in map(json.loads, self._socket) if frame["type"] == "response")
        # The think filter holds a short answer back until after an empty frame that also claims to be final.
        return next(reply["content"] for reply in replies if reply["is_final"] and reply["content"])


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "there is a network: use `make langbot`"
    home = tmp_path_factory.mktemp("langbot")
    (home / "tools.json").write_text(json.dumps({"include": "langbot", "mcp_tools": PLUGIN_TOOLS}))
    command = [real.FOLDER / "langbot" / "bin" / "python", "-m", "langbot"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        serving("provider", "--scenario", "langbot", "--compat", "langbot", "--quiet") as provider_url,
        serving("mcp", "--scenario", home / "tools.json", "--http") as mcp_url,
        subprocess.Popen(command, cwd=home, env=bare_environment(home) | SWITCHES, **output) as process,
    ):
        try:
            langbot = LangBot(process, provider_url)
            langbot.add_mcp_server(mcp_url)
            yield langbot
        finally:
            process.kill()


@pytest.fixture
def langbot(running):
    unchanged = get(f"{running.provider_url}/__qa/config").json["config"]
    yield running
    running.configure(**unchanged)


@pytest.mark.parametrize("stream", [True, False])
def test_text(langbot, stream):
    assert langbot.ask("请只回复 OK", stream=stream) == "OK"
    assert langbot.requests("stream", "status") == [(stream, "ok")]


def test_an_image(langbot):
    assert langbot.ask("Reply only IMAGE_OK.", image=True) == "IMAGE_OK"
    assert langbot.ask("Reply only IMAGE_OK.", image=True, abilities=["func_call"]) == "IMAGE_MISSING"


@pytest.mark.parametrize("prompt", ["qa-think-tags", "qa-reasoning"])
def test_thoughts_are_removed(langbot, prompt):
    assert langbot.ask(prompt, remove_think=True) == "THINK_DONE"
    assert "THOUGHT_LEAKED" in langbot.ask(prompt)


def test_an_mcp_tool(langbot):
    prompt = "Call qa_mcp_echo with exactly this text: over-http"
    assert langbot.ask(prompt) == "qa_mcp_echo:over-http"
    assert langbot.ask(prompt, abilities=["vision"]) == "TOOL_MISSING"


def test_a_tool_error(langbot):
    assert langbot.ask("Call qa_plugin_fail.", stream=False).startswith("TOOL_ERROR_RECOVERY_FINAL")


@pytest.mark.parametrize(("case", "number", "requests"), [("multitool", 6718, 4), ("parallel", 8142, 3)])
def test_history_and_several_tools(langbot, case, number, requests):
    memory = f"qa_{case}_compaction_sentinel_{number}"
    with langbot.chat(system=["azalea-cobalt-7421"]) as chat:
        assert chat.ask(f"{memory} 请只回复 MEMORY_SET") == "MEMORY_SET"
        assert chat.ask(f"{case.upper()}_COMBO").startswith(f"{case.upper()}_COMBO_FINAL {memory}")
    assert len(langbot.requests("status")) == requests


def test_the_system_prompt_and_extra_arguments(langbot):
    assert langbot.ask("qa-effective-prompt", system=["PROMPT_PREPROCESS_OK"]) == "PROMPT_PREPROCESS_OK"
    assert langbot.ask("qa-extra-arg top_p", extra_args={"top_p": 0.25}) == "top_p=0.25"


def test_embeddings_and_rerank(langbot):
    model = {"name": "qa", "provider_uuid": langbot.add_provider("siliconflow-chat-completions"), "extra_args": {}}
    for kind in ("embedding", "rerank"):
        uuid = langbot.api("POST", f"/provider/models/{kind}", model)["uuid"]
        langbot.api("POST", f"/provider/models/{kind}/{uuid}/test", {})
    entries = get(f"{langbot.provider_url}/_sim/scopes/default/journal").json["entries"]
    assert [(entry["path"], entry["status"]) for entry in entries] == [("/v1/embeddings", 200), ("/v1/rerank", 200)]


def test_fallback_before_the_first_chunk(langbot):
    assert langbot.ask("Reply only RESCUED", "qa-down", "qa-spare") == "RESCUED"
    assert langbot.requests("model", "http_status") == [*[("qa-down", 503)] * 3, ("qa-spare", 200)]


def test_no_fallback_after_commit(langbot):
    assert langbot.ask("Reply only RESCUED", "qa-breaks", "qa-spare") == "Request failed."
    assert langbot.requests("model", "status") == [("qa-breaks", "mid_stream_error_event")]


def test_it_recovers_from_faults_that_a_probe_injects(langbot):
    langbot.configure(fail_first_n=2, fault_status=503, chunk_count=3, chunk_delay_ms=10)
    assert langbot.ask('请只回复 "FAULTQA-1"') == "FAULTQA-1"
    assert langbot.requests("status", "content_chunk_count") == [("http_fault", 0), ("http_fault", 0), ("ok", 3)]


def test_the_loop_limit(langbot):
    with langbot.chat() as chat:
        chat.send("LOOP_LIMIT")
        langbot.wait_for_log("128-round cap")
    assert langbot.requests("status") == [("ok",)] * 129


if __name__ == "__main__":
    sys.exit(subprocess.call(real.sealed([sys.executable, "-m", "pytest", __file__, *sys.argv[1:]])))
