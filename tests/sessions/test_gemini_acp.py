"""agent-client-protocol, unpatched, holds sessions with `gemini --acp`.

Each story is a test of the fake. Run as a script, this file plays them all to one process of the real CLI.
"""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import acp
import pytest
from acp import schema

from simulators import Harness

from support import real
from support.fakes import bare_environment, write_files

TESTS = Path(__file__).parent.parent
HELD = {"when": {"user": "wait"}, "say": "The answer never ends.", "hold": "held"}
ECHO = {"say": "Turn {{ turn }}: {{ user }}"}


class Editor:
    """The client. It keeps what it is told, and answers questions with `choose`."""

    def __init__(self, harness):
        self.harness = harness
        self.updates, self.questions, self.buffers = [], [], {}
        self.choose = None
        self._heard = asyncio.Condition()

    async def session_update(self, session_id, update, **_):
        async with self._heard:
            self.updates.append(update)
            self._heard.notify_all()

    async def request_permission(self, session_id, tool_call, options, **_):
        self.questions.append(tool_call.title)
        kind = await self.choose()
        chosen = [option.option_id for option in options if option.kind == kind]
        outcome = {"outcome": "selected", "optionId": chosen[0]} if chosen else {"outcome": "cancelled"}
        return schema.RequestPermissionResponse.model_validate({"outcome": outcome})

    async def read_text_file(self, session_id, path, **_):
        return schema.ReadTextFileResponse(content=self.buffers.get(path, ""))

    async def write_text_file(self, session_id, path, content, **_):
        self.buffers[path] = content

    def answers(self, *kinds):
        left = list(kinds)

        async def choose():
            return left.pop(0)

        self.choose = choose

    async def open(self, scenario, files=(), **options):
        self.harness.load(scenario)
        self.folder = self.harness.workspace / str(len(os.listdir(self.harness.workspace)))
        self.folder.mkdir()
        write_files(self.folder, dict(files))
        self.updates, self.questions = [], []
        self.session = (await self.agent.new_session(str(self.folder), **options)).session_id
        await self.hears("available_commands_update")

    def send(self, text):
        self.updates = []
        return asyncio.create_task(
            self.agent.prompt(session_id=self.session, prompt=[schema.TextContentBlock(type="text", text=text)])
        )

    async def says(self, text):
        """The answer to a prompt, which must end well."""
        assert (await self.send(text)).stop_reason == "end_turn"
        return "".join(update.content.text for update in self.of("agent_message_chunk"))

    async def hears(self, kind):
        async with self._heard:
            await self._heard.wait_for(lambda: self.of(kind))

    async def cancel(self):
        await self.agent.cancel(session_id=self.session)

    def of(self, kind):
        return [update for update in self.updates if update.session_update == kind]

    def outcomes(self):
        return [update.status for update in self.of("tool_call_update")]


@contextlib.asynccontextmanager
async def connected(harness, env=None):
    editor = Editor(harness)
    command = [harness.path("gemini"), "--acp", "-m", "gemini-2.5-flash"]
    options = {"env": env, "cwd": harness.workspace, "transport_kwargs": {"stderr": None}}
    async with acp.spawn_agent_process(editor, *command, **options) as (editor.agent, editor.process):
        abilities = schema.ClientCapabilities.model_validate({"fs": {"readTextFile": True, "writeTextFile": True}})
        await editor.agent.initialize(acp.PROTOCOL_VERSION, abilities)
        yield editor


async def many_turns_and_a_load(editor):
    await editor.open({"think": "Hm.", **ECHO})
    assert await editor.says("one") == "Turn 1: one"
    assert await editor.says("two") == "Turn 2: two"
    assert editor.of("agent_thought_chunk")
    editor.updates = []
    await editor.agent.load_session(str(editor.folder), editor.session)
    await editor.hears("available_commands_update")
    assert [update.content.text for update in editor.of("user_message_chunk")][1:] == ["one", "two"]
    assert await editor.says("three") == "Turn 3: three"


async def approvals(editor):
    calls = [{"shell": f"touch {name}"} for name in ("once", "refused", "always", "unasked")]
    await editor.open({"execute": True, "steps": [*calls, {"say": "{{ results[1] }}"}]})
    editor.answers("allow_once", "reject_once", "allow_always")
    assert await editor.says("go") == 'Tool "run_shell_command" was canceled by the user.'
    assert editor.questions == ["touch once", "touch refused", "touch always"]
    assert editor.outcomes() == ["completed", "failed", "completed", "completed"]
    assert sorted(os.listdir(editor.folder)) == ["always", "once", "unasked"]


async def an_edit_in_the_clients_buffer(editor):
    edit = {"edit": {"path": "a.txt", "old": "unsaved", "new": "edited"}}
    await editor.open({"execute": True, "steps": [edit, {"say": "done"}]}, {"a.txt": "saved\n"})
    editor.buffers = {str(editor.folder / "a.txt"): "unsaved\n"}
    await editor.agent.set_session_mode(session_id=editor.session, mode_id="autoEdit")
    await editor.says("go")
    assert (editor.questions, list(editor.buffers.values())) == ([], ["edited\n"])
    assert (editor.folder / "a.txt").read_text() == "saved\n"


async def an_error_and_the_turn_after_it(editor):
    await editor.open({"rules": [{"when": {"user": "bad"}, "fail": {"status": 400}}], **ECHO})
    with pytest.raises(acp.RequestError) as raised:
        await editor.send("bad")
    assert raised.value.code == 400
    assert await editor.says("good") == "Turn 1: good"


async def a_script_goes_on_after_compression(editor):
    full = {**ECHO, "usage": {"input": 900_000}}
    await editor.open({"rules": [{"when": {"user": "fill"}, **full}], **ECHO})
    await editor.says("secret")
    for turn in (3, 5):  # The second summary takes in the first.
        await editor.says("fill")
        assert await editor.says("next") == f"Turn {turn}: next"
        *_, draft, check, last = editor.harness.provider.requests
        assert [draft.side, check.side, last.side] == ["compaction", "compaction", ""]
        assert "Turn 1: secret" not in json.dumps(last.body)


async def interrupt_in_the_stream(editor):
    await editor.open({"rules": [HELD], **ECHO})
    turn = editor.send("wait")
    await editor.hears("agent_message_chunk")
    await editor.cancel()
    assert (await turn).stop_reason == "cancelled"
    assert await editor.says("again") == "Turn 1: again"


async def interrupt_by_a_new_prompt(editor):
    await editor.open({"rules": [HELD], **ECHO})
    turn = editor.send("wait")
    await editor.hears("agent_message_chunk")
    assert await editor.says("instead") == "Turn 1: instead"
    assert (await turn).stop_reason == "cancelled"


async def interrupt_at_a_question(editor):
    await editor.open({"execute": True, "rules": [{"when": {"turn": 1}, "shell": "touch ran"}], **ECHO})
    editor.choose = editor.cancel
    assert (await editor.send("go")).stop_reason == "cancelled"
    assert (editor.outcomes(), os.listdir(editor.folder)) == (["failed"], [])
    assert await editor.says("again") == "Turn 2: again"


async def interrupt_in_a_command(editor):
    command = "exec sleep 600 > alive"
    await editor.open({"execute": True, "rules": [{"when": {"turn": 1}, "shell": command}], **ECHO})
    os.mkfifo(editor.folder / "alive")
    editor.answers("allow_once")
    turn = editor.send("go")
    with await asyncio.to_thread(open, editor.folder / "alive") as alive:
        await editor.cancel()
        assert (await turn).stop_reason == "cancelled"
        assert await asyncio.to_thread(alive.read) == ""
    assert await editor.says("again") == "Turn 2: again"


STORIES = [
    many_turns_and_a_load,
    approvals,
    an_edit_in_the_clients_buffer,
    an_error_and_the_turn_after_it,
    a_script_goes_on_after_compression,
    interrupt_in_the_stream,
    interrupt_by_a_new_prompt,
    interrupt_at_a_question,
    interrupt_in_a_command,
]


@pytest.mark.parametrize("story", STORIES)
async def test_on_the_fake(sim_harness, story):
    async with connected(sim_harness) as editor:
        await story(editor)


def test_on_the_real_cli(tmp_path):
    real.require(real.BIN / "gemini")
    env = bare_environment(tmp_path, real.BIN) | {"PYTHONPATH": str(TESTS), "TMPDIR": str(tmp_path)}
    done = subprocess.run(real.sealed([sys.executable, __file__]), env=env, capture_output=True, text=True)
    assert done.stdout.split() == [story.__name__ for story in STORIES], done.stderr


async def test_an_interrupt_that_comes_at_once_or_too_late_reaches_no_other_turn(sim_harness):
    async with connected(sim_harness) as editor:
        await editor.open({"rules": [HELD], **ECHO})
        turn = editor.send("wait")
        await asyncio.sleep(0)  # Lets the task write its request.
        await editor.cancel()
        assert (await turn).stop_reason == "cancelled"
        await editor.cancel()
        assert await editor.says("again") == "Turn 1: again"


async def test_an_interrupt_leaves_other_sessions_running(sim_harness):
    async with connected(sim_harness) as editor:
        await editor.open({"rules": [HELD]})
        other = editor.send("wait")
        await editor.hears("agent_message_chunk")
        editor.session = (await editor.agent.new_session(str(editor.folder))).session_id
        turn = editor.send("wait")
        await editor.hears("agent_message_chunk")
        await editor.cancel()
        assert (await turn).stop_reason == "cancelled"
        sim_harness.release("held")
        assert (await other).stop_reason == "end_turn"


async def test_without_execute_the_client_is_asked_and_nothing_is_touched(sim_harness):
    steps = [{"write": {"path": "a", "content": "x"}}, {"shell": "touch b"}, {"say": "done"}]
    async with connected(sim_harness) as editor:
        await editor.open({"steps": steps})
        editor.answers("allow_once", "reject_once")
        await editor.says("go")
    assert (editor.outcomes(), editor.buffers, os.listdir(editor.folder)) == (["completed", "failed"], {}, [])
    records = [record for record in sim_harness.provider.journal if record["type"] == "approval"]
    assert [(record["allowed"], record["by"]) for record in records] == [(True, "host"), (False, "host")]


async def play_all_to_the_real_cli():
    with Harness(real=True) as harness:
        async with connected(harness, harness.env) as editor:
            for story in STORIES:
                await asyncio.wait_for(story(editor), 100)
                print(story.__name__, flush=True)


if __name__ == "__main__":
    asyncio.run(play_all_to_the_real_cli())
