"""What is sent to the model: the wrappers around a conversation, and each request's fields and headers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Block, Image, JsonObject, Message, Request, Text, compact_json
from simulators.harness import files
from simulators.harness.codex import shapes, tools, transcript
from simulators.harness.codex.config import BUILT_IN_PROVIDER, Config
from simulators.harness.codex.models import ModelInfo
from simulators.harness.dialect import TurnOver
from simulators.harness.errors import Exit
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.session import Session

_INSTRUCTIONS = "You are Codex, a coding agent. Work in the user's workspace with the tools that you are given."
_DOC_LIMIT = 32 * 1024
_IMAGE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def message(role: str, *texts: str) -> JsonObject:
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text} for text in texts]}


def opening(session: Session) -> list[JsonObject]:
    """What a history begins with."""
    config = session.config
    namespaces = "".join(f"- {name}\n" for name in session.servers)
    deferred = f"<tools>\nDeferred tool namespaces:\n{namespaces}</tools>" if namespaces else ""
    developer = filter(None, [config.get("developer_instructions"), _permissions(config), deferred])
    user = filter(None, [_project_docs(session.runtime, config), _environment(session.runtime, config)])
    return [message("developer", *developer), message("user", *user)]


def changed_settings(runtime: Runtime, config: Config) -> list[JsonObject]:
    return [message("developer", _permissions(config)), message("user", _environment(runtime, config))]


def stop_feedback(reasons: Iterable[tuple[str, str]]) -> JsonObject:
    """From each blocking hook's id and reason."""
    texts = (f'<hook_prompt hook_run_id="{_escaped(run)}">{_escaped(reason)}</hook_prompt>' for run, reason in reasons)
    return message("user", *texts)


def interruption() -> JsonObject:
    return message(
        "user", "<turn_aborted>\nThe user interrupted that turn. Its calls may be half done.\n</turn_aborted>"
    )


def user_message(prompt: str, images: Sequence[str]) -> Message:
    blocks: list[Block] = []
    for number, path in enumerate(images, 1):
        try:
            picture = read_image(path)
        except OSError as error:
            blocks.append(Text(f"Codex could not read the local image at `{path}`: {shapes.os_error(error)}"))
            continue
        content = picture or Text("image content omitted because it could not be processed")
        blocks += [Text(f'<image name=[Image #{number}] path="{path}">'), content, Text("</image>")]
    return Message("user", [*blocks, Text(prompt)])


def read_image(path: str) -> Image | None:
    """None when it is no picture. Raises `OSError`."""
    from binascii import b2a_base64

    with open(path, "rb") as file:
        data = file.read()
    kind = next((kind for magic, kind in _IMAGE_TYPES.items() if data.startswith(magic)), None)
    return Image(f"image/{kind}", b2a_base64(data, newline=False).decode()) if kind else None


class Requests:
    """Builds one session's requests."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._runtime = session.runtime
        self._config = session.config
        self._instructions = message("developer", _base_instructions(session.config))

    def build(self, kind: str, items: Sequence[JsonObject], model: ModelInfo) -> Request:
        """`kind` is `turn` or `compaction`. Raises `TurnOver` when the provider's key is missing."""
        session, config = self._session, self._config
        thread = session.thread.id
        ids = {"session_id": thread, "thread_id": thread, "turn_id": session.turn_id}
        marks = {
            "x-codex-window-id": f"{thread}:{session.thread.compactions}",
            "x-codex-turn-metadata": compact_json({**ids, "request_kind": kind, "sandbox_mode": config.sandbox}),
        }
        if session.parent:
            marks |= {"x-openai-subagent": "collab_spawn", "x-codex-parent-thread-id": session.parent.thread.id}
        body = {
            **self._input(items, model),
            "tool_choice": "auto",
            "parallel_tool_calls": not model.scripts_tools,
            "reasoning": self._reasoning(model),
            "store": False,
            "include": ["reasoning.encrypted_content"],
            "prompt_cache_key": thread,
            **self._text(session.output_schema if kind == "turn" else None, model),
            "client_metadata": ids | marks,
        }
        return Request(model.name, (), body=body, headers=marks | self._headers(thread))

    def _input(self, items: Sequence[JsonObject], model: ModelInfo) -> JsonObject:
        declared = tools.declarations(self._config, model, has_servers=bool(self._session.servers))
        if model.scripts_tools:
            offer = {"type": "additional_tools", "role": "developer", "tools": declared}
            return {"input": [offer, self._instructions, *items]}
        return {"input": [self._instructions, *items], "tools": declared}

    def _reasoning(self, model: ModelInfo) -> JsonObject:
        summary = self._config.get("model_reasoning_summary") or ("none" if model.is_known else "auto")
        fields = {
            "effort": self._config.get("model_reasoning_effort") or model.effort,
            "summary": summary != "none" and summary,
            "context": model.scripts_tools and "all_turns",
        }
        return {key: value for key, value in fields.items() if value}

    def _text(self, schema: JsonObject | None, model: ModelInfo) -> JsonObject:
        text: JsonObject = {"verbosity": self._config.get("model_verbosity") or "low"} if model.is_known else {}
        if schema is not None:
            text["format"] = {"type": "json_schema", "strict": True, "schema": schema, "name": "codex_output_schema"}
        return {"text": text} if text else {}

    def _headers(self, thread: str) -> dict[str, str]:
        env, version, provider = self._runtime.env, self._runtime.version, self._config.provider
        name, system = transcript.originator(self._runtime), os.uname()
        headers = {
            **dict.fromkeys(("x-client-request-id", "session-id", "thread-id"), thread),
            "accept": "text/event-stream",
            "originator": name,
            "user-agent": f"{name}/{version} ({system.sysname}; {system.machine}) unknown (codex_exec; {version})",
            **provider.get("http_headers", {}),
            **{header: env[key] for header, key in provider.get("env_http_headers", {}).items() if env.get(key)},
        }
        return headers | ({"authorization": f"Bearer {key}"} if (key := self._key()) else {})

    def _key(self) -> str:
        env, config = self._runtime.env, self._config
        if variable := config.provider.get("env_key"):
            if not env.get(variable, "").strip() and self._runtime.needs_credentials(config.base_url):
                raise TurnOver("failed", f"Missing environment variable: `{variable}`.")
            return env.get(variable, "")
        if config.provider_name == BUILT_IN_PROVIDER or config.provider.get("requires_openai_auth"):
            return config.built_in_key()
        return str(config.provider.get("experimental_bearer_token", ""))


def _base_instructions(config: Config) -> str:
    if not (name := config.get("model_instructions_file")):
        return _INSTRUCTIONS
    try:
        return files.read_text(os.path.join(config.cwd, name)).strip()
    except OSError as error:
        raise Exit(1, f"Error: failed to read model instructions file {name}: {shapes.os_error(error)}") from None


def _permissions(config: Config) -> str:
    said = f"`sandbox_mode` is `{config.sandbox}`.\nApproval policy is currently {config.approval}."
    return f"<permissions instructions>\n{said}\n</permissions instructions>"


def _environment(runtime: Runtime, config: Config) -> str:
    facts = {"cwd": config.cwd, "shell": "bash", "current_date": runtime.clock.iso()[:10], "timezone": "Etc/UTC"}
    lines = "".join(f"  <{name}>{value}</{name}>\n" for name, value in facts.items())
    return f"<environment_context>\n{lines}</environment_context>"


def _project_docs(runtime: Runtime, config: Config) -> str:
    fallbacks = config.get("project_doc_fallback_filenames") or ()
    limit = _DOC_LIMIT if config.get("project_doc_max_bytes") is None else config.get("project_doc_max_bytes")
    folders = [folder for folder in config.project_folders if not runtime.home.is_off_limits(folder)]
    project = "\n\n".join(_docs(folders, fallbacks))[:limit]
    text = "\n\n--- project-doc ---\n\n".join(filter(None, [*map(str.strip, _docs([config.home], ())), project]))
    return text and f"# AGENTS.md instructions for {config.cwd}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"


def _docs(folders: Iterable[str], fallbacks: Sequence[str]) -> Iterator[str]:
    """The first that each folder has."""
    for folder in folders:
        paths = (os.path.join(folder, name) for name in ("AGENTS.override.md", "AGENTS.md", *fallbacks))
        path = next((path for path in paths if os.access(path, os.R_OK)), None)
        if path and (text := files.read_optional(path) or "").strip():
            yield text


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
