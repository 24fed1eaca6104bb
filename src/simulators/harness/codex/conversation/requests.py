"""The fields and headers of each request to the model."""

import os
from collections.abc import Sequence
from typing import Literal

from simulators.clients.codex import REVIEWER
from simulators.conversation import JsonObject, Request, compact_json
from simulators.harness.agent.endings import TurnOver
from simulators.harness.codex.conversation.endings import CodexEnded
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER, Client, Config
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.transcript import Thread, text_message
from simulators.harness.codex.tools import declarations
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

RequestKind = Literal["turn", "compaction"]

_SCHEMA_NAME = "codex_output_schema"
_TIERS = {"fast": "priority", "priority": "priority", "flex": "flex"}
_INSTRUCTIONS = "You are Codex, a coding agent. Work in the user's workspace with the tools that you are given."


class Requests:
    """Builds one thread's requests."""

    def __init__(self, runtime: Runtime, config: Config, thread: Thread, has_servers: bool) -> None:
        self.output_schema: JsonObject | None = None
        """What the model's answers are to fit."""
        self._runtime = runtime
        self._config = config
        self._thread = thread
        self._has_servers = has_servers
        self._instructions = text_message("developer", _base_instructions(config))
        self._offer: JsonObject = {}
        self._reviews = 0

    def build(self, kind: RequestKind, items: Sequence[JsonObject], model: ModelInfo) -> Request:
        """Raises `TurnOver` when the provider's key is missing."""
        return self._build(kind, items, model, self._thread, self._thread.role)

    def review(self, question: JsonObject, shape: validation.Shape) -> Request:
        """To the model that judges a request for approval, in a thread of its own. It answers in this shape."""
        from uuid import UUID, uuid5

        self._reviews += 1
        parent = self._thread
        identifier, turn = (str(uuid5(UUID(int=number), parent.id)) for number in (0, self._reviews))
        reviewer = Thread(self._runtime, identifier, None, "startup")
        reviewer.parent, reviewer.turn_id = parent, turn
        request = self._build("turn", [question], self._config.model, reviewer, REVIEWER)
        answer = {
            "type": "json_schema",
            "strict": False,
            "schema": declarations.json_schema(shape),
            "name": _SCHEMA_NAME,
        }
        own = {
            "prompt_cache_key": f"{REVIEWER}:{parent.id}",
            "reasoning": request.body["reasoning"] | {"effort": "low"},
            "text": request.body.get("text", {}) | {"format": answer},
        }
        return request._replace(body={**request.body, **own})

    def _build(
        self, kind: RequestKind, items: Sequence[JsonObject], model: ModelInfo, sender: Thread, role: str
    ) -> Request:
        """`role` is what the sender is to its parent, if it has one."""
        config, root = self._config, sender.root
        ids = {"session_id": root.id, "thread_id": sender.id, "turn_id": sender.turn_id, "root_turn_id": root.turn_id}
        marks = {"x-codex-window-id": f"{sender.id}:{sender.compactions}"}
        if sender.parent:
            ids["parent_turn_id"] = sender.parent.turn_id
            marks |= {"x-openai-subagent": role, "x-codex-parent-thread-id": sender.parent.id}
        marks["x-codex-turn-metadata"] = compact_json({**ids, "request_kind": kind, "sandbox_mode": config.sandbox})
        is_summary = kind == "compaction" and items[-1].get("type") != "compaction_trigger"
        body = {
            **self._input(items, model),
            "tool_choice": "auto",
            "parallel_tool_calls": not model.scripts_tools and not is_summary,
            "reasoning": self._reasoning(model),
            "store": False,
            **({"service_tier": tier} if (tier := _TIERS.get(config.settings.get("service_tier", ""))) else {}),
            "include": ["reasoning.encrypted_content"],
            "prompt_cache_key": root.id,
            **self._text(self.output_schema if kind == "turn" else None, model),
            "client_metadata": ids | marks,
        }
        return Request(model.name, (), body=body, headers=marks | self._headers(self._thread.id))

    def _input(self, items: Sequence[JsonObject], model: ModelInfo) -> JsonObject:
        declared = declarations.offered(self._config, model, self._has_servers, self._thread.dynamic_tools)
        if model.scripts_tools:
            offer = {"type": "additional_tools", "role": "developer", "tools": declared}
            # The very same item as before lets a scenario go on reading where it left off.
            self._offer = self._offer if offer == self._offer else offer
            return {"input": [self._offer, self._instructions, *items]}
        return {"input": [self._instructions, *items], "tools": declared}

    def _reasoning(self, model: ModelInfo) -> JsonObject:
        summary = self._config.settings.get("model_reasoning_summary") or ("none" if model.is_known else "auto")
        fields = {
            "effort": self._config.settings.get("model_reasoning_effort") or model.effort,
            "summary": summary != "none" and summary,
            "context": model.scripts_tools and "all_turns",
        }
        return {key: value for key, value in fields.items() if value}

    def _text(self, schema: JsonObject | None, model: ModelInfo) -> JsonObject:
        text: JsonObject = (
            {"verbosity": self._config.settings.get("model_verbosity") or "low"} if model.is_known else {}
        )
        if schema is not None:
            text["format"] = {"type": "json_schema", "strict": True, "schema": schema, "name": _SCHEMA_NAME}
        return {"text": text} if text else {}

    def _headers(self, thread: str) -> dict[str, str]:
        env, provider = self._runtime.env, self._config.provider
        headers = {
            **dict.fromkeys(("x-client-request-id", "session-id", "thread-id"), thread),
            "accept": "text/event-stream",
            "originator": self._config.originator,
            "user-agent": user_agent(self._runtime, self._config.originator, self._config.client),
            **provider.get("http_headers", {}),
            **{header: env[key] for header, key in provider.get("env_http_headers", {}).items() if env.get(key)},
        }
        return headers | ({"authorization": f"Bearer {key}"} if (key := self._key()) else {})

    def _key(self) -> str:
        env, config = self._runtime.env, self._config
        if variable := config.provider.get("env_key"):
            if not env.get(variable, "").strip() and self._runtime.needs_credentials(config.base_url):
                raise TurnOver(CodexEnded.KEY_MISSING, f"Missing environment variable: `{variable}`.")
            return env.get(variable, "")
        if config.provider_name == BUILT_IN_PROVIDER or config.provider.get("requires_openai_auth"):
            return config.built_in_key()
        return str(config.provider.get("experimental_bearer_token", ""))


def user_agent(runtime: Runtime, originator: str, client: Client) -> str:
    system, version = os.uname(), runtime.version
    name = f"{client.name}; {client.version or version}"
    return f"{originator}/{version} ({system.sysname}; {system.machine}) unknown ({name})"


def _base_instructions(config: Config) -> str:
    if not (name := config.settings.get("model_instructions_file")):
        return config.settings.get("instructions") or _INSTRUCTIONS
    try:
        return files.read_text(os.path.join(config.cwd, name)).strip()
    except OSError as error:
        raise Exit(1, f"Error: failed to read model instructions file {name}: {validation.os_error(error)}") from None
