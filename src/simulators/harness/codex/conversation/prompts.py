"""What is sent to the model: the user's messages, and the wrappers around a conversation."""

import os
from collections.abc import Iterable, Sequence

from simulators.conversation import Block, Image, JsonObject, Message, Text
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import text_message
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

_DOC_LIMIT = 32 * 1024

MODE_INSTRUCTIONS = {
    "plan": "# Plan Mode\n\nChange nothing. Ask what you need to know, and end with a <proposed_plan> block.",
    "default": "# Collaboration Mode: Default\n\nCarry out what the user asks for.",
}


def opening(runtime: Runtime, config: Config, servers: dict[str, str], skills: str) -> list[JsonObject]:
    """What a history begins with. `servers` are the MCP servers' summaries, by namespace; `skills` is a listing."""
    namespaces = "".join(f"- {name}: {about}\n" if about else f"- {name}\n" for name, about in servers.items())
    deferred = f"<tools>\nDeferred tool namespaces:\n{namespaces}</tools>" if namespaces else ""
    developer = filter(None, [config.settings.get("developer_instructions"), skills, _permissions(config), deferred])
    user = filter(None, [_project_docs(runtime, config), _environment(runtime, config)])
    return [text_message("developer", *developer), text_message("user", *user)]


def changed_settings(runtime: Runtime, config: Config) -> list[JsonObject]:
    return [text_message("developer", _permissions(config)), text_message("user", _environment(runtime, config))]


def collaboration(config: Config) -> list[JsonObject]:
    text = config.collaboration.get("instructions")
    return [text_message("developer", f"<collaboration_mode>{text}</collaboration_mode>")] if text else []


def stop_feedback(reasons: Iterable[tuple[str, str]]) -> JsonObject:
    """From each blocking hook's id and reason."""
    texts = (f'<hook_prompt hook_run_id="{_escaped(run)}">{_escaped(reason)}</hook_prompt>' for run, reason in reasons)
    return text_message("user", *texts)


def interruption() -> JsonObject:
    return text_message(
        "user", "<turn_aborted>\nThe user interrupted that turn. Its calls may be half done.\n</turn_aborted>"
    )


class Prompt(Message):
    """A user's message that remembers its parts as the app server's clients write them."""

    parts: Sequence[JsonObject] = ()
    client_id: str | None = None

    @property
    def typed(self) -> str:
        return "".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def may_name_skills(self) -> bool:
        return "$" in self.typed or any(part["type"] == "skill" for part in self.parts)


class Letter(Prompt):
    """A task from another agent. No hook hears it, and no caller sees it."""

    item: JsonObject
    """As the history has it."""


def user_message(text: str, images: Sequence[str] = ()) -> Prompt:
    return prompt([*({"type": "localImage", "path": path} for path in images), {"type": "text", "text": text}])


def prompt(parts: Sequence[JsonObject], client_id: str | None = None) -> Prompt:
    blocks: list[Block] = []
    pictures = 0
    for part in parts:
        pictures += part["type"] in ("image", "localImage")
        match part:
            case {"type": "text", "text": text}:
                blocks.append(Text(text))
            case {"type": "image", "url": str(url)}:
                header, comma, data = url.partition(";base64,")
                blocks.append(Image(header.removeprefix("data:"), data) if comma else Image("", url))
            case {"type": "localImage", "path": path}:
                blocks += _local_image(path, pictures)
    made = Prompt("user", blocks)
    made.parts, made.client_id = parts, client_id
    return made


def _local_image(path: str, number: int) -> list[Block]:
    from simulators.harness.codex.tools.images import read_image

    try:
        picture = read_image(path.replace("\0", ""))
    except OSError as error:
        return [Text(f"Codex could not read the local image at `{path}`: {validation.os_error(error)}")]
    content = picture or Text("image content omitted because it could not be processed")
    return [Text(f'<image name=[Image #{number}] path="{path}">'), content, Text("</image>")]


def instruction_files(runtime: Runtime, config: Config) -> list[str]:
    return [*_docs([config.home], ()), *_docs_of_project(runtime, config)]


def _permissions(config: Config) -> str:
    said = f"`sandbox_mode` is `{config.sandbox}`.\nApproval policy is currently {config.approval}."
    return f"<permissions instructions>\n{said}\n</permissions instructions>"


def _environment(runtime: Runtime, config: Config) -> str:
    facts = {"cwd": config.cwd, "shell": "bash", "current_date": runtime.clock.iso()[:10], "timezone": "Etc/UTC"}
    lines = "".join(f"  <{name}>{value}</{name}>\n" for name, value in facts.items())
    return f"<environment_context>\n{lines}</environment_context>"


def _project_docs(runtime: Runtime, config: Config) -> str:
    limit = config.settings.get("project_doc_max_bytes", _DOC_LIMIT)
    project = "\n\n".join(_docs_of_project(runtime, config).values())[:limit]
    own = map(str.strip, _docs([config.home], ()).values())
    text = "\n\n--- project-doc ---\n\n".join(filter(None, [*own, project]))
    return text and f"# AGENTS.md instructions for {config.cwd}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"


def _docs_of_project(runtime: Runtime, config: Config) -> dict[str, str]:
    folders = [folder for folder in config.project_folders if not runtime.home.is_off_limits(folder)]
    return _docs(folders, config.settings.get("project_doc_fallback_filenames") or ())


def _docs(folders: Iterable[str], fallbacks: Sequence[str]) -> dict[str, str]:
    """The first that each folder has, by path."""
    found = {}
    for folder in folders:
        paths = (os.path.join(folder, name) for name in ("AGENTS.override.md", "AGENTS.md", *fallbacks))
        path = next((path for path in paths if os.access(path, os.R_OK)), None)
        if path and (text := files.read_optional(path) or "").strip():
            found[path] = text
    return found


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
