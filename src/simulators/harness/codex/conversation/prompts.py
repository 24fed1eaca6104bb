"""What is sent to the model: the user's messages, and the wrappers around a conversation."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Block, Image, JsonObject, Message, Text
from simulators.harness.codex import validation
from simulators.harness.codex.settings.config import Config
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.dialogue import Dialogue

_DOC_LIMIT = 32 * 1024
_IMAGE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def message(role: str, *texts: str) -> JsonObject:
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text} for text in texts]}


def opening(dialogue: Dialogue) -> list[JsonObject]:
    """What a history begins with."""
    config = dialogue.config
    namespaces = "".join(f"- {name}\n" for name in dialogue.servers)
    deferred = f"<tools>\nDeferred tool namespaces:\n{namespaces}</tools>" if namespaces else ""
    developer = filter(None, [config.get("developer_instructions"), _permissions(config), deferred])
    user = filter(None, [_project_docs(dialogue.runtime, config), _environment(dialogue.runtime, config)])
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


class Prompt(Message):
    """A user's message that remembers its parts as the app server's clients write them."""

    parts: Sequence[JsonObject] = ()
    client_id: str | None = None

    @property
    def typed(self) -> str:
        return "".join(part["text"] for part in self.parts if part["type"] == "text")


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
    try:
        picture = read_image(path.replace("\0", ""))
    except OSError as error:
        return [Text(f"Codex could not read the local image at `{path}`: {validation.os_error(error)}")]
    content = picture or Text("image content omitted because it could not be processed")
    return [Text(f'<image name=[Image #{number}] path="{path}">'), content, Text("</image>")]


def read_image(path: str) -> Image | None:
    """None when it is no picture. Raises `OSError`."""
    from binascii import b2a_base64

    with open(path, "rb") as file:
        data = file.read()
    kind = next((kind for magic, kind in _IMAGE_TYPES.items() if data.startswith(magic)), None)
    return Image(f"image/{kind}", b2a_base64(data, newline=False).decode()) if kind else None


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
    limit = _DOC_LIMIT if config.get("project_doc_max_bytes") is None else config.get("project_doc_max_bytes")
    project = "\n\n".join(_docs_of_project(runtime, config).values())[:limit]
    own = map(str.strip, _docs([config.home], ()).values())
    text = "\n\n--- project-doc ---\n\n".join(filter(None, [*own, project]))
    return text and f"# AGENTS.md instructions for {config.cwd}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"


def _docs_of_project(runtime: Runtime, config: Config) -> dict[str, str]:
    folders = [folder for folder in config.project_folders if not runtime.home.is_off_limits(folder)]
    return _docs(folders, config.get("project_doc_fallback_filenames") or ())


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
