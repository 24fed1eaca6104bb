"""A prompt's content blocks, as the model gets them. An `@path` in plain text is not expanded here."""

import os
from collections.abc import Iterator, Sequence

from simulators.clients.gemini import ATTACHMENTS, EMBEDDED
from simulators.conversation import Block, Image, JsonObject, Text
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.frontends.acp import approvals, items
from simulators.harness.gemini.frontends.acp.reporter import Reporter
from simulators.harness.gemini.tools.ignores import Ignores
from simulators.harness.gemini.tools.read import read_for_model, read_image
from simulators.harness.system import files

_FILE = "file://"


def blocks(project: Project, reporter: Reporter, prompt: Sequence[JsonObject]) -> list[Block]:
    links = [link for link in map(_linked_file, prompt) if link]
    embedded = [part["resource"] for part in prompt if part["type"] == "resource"]
    if not links and not embedded:
        return [Image(part["mimeType"], part["data"]) if _is_media(part) else Text(_words(part)) for part in prompt]
    attached = [block for link in links for block in _attachment(project, reporter, link)]
    return [
        Text(_as_one_text(prompt)),
        *([Text(ATTACHMENTS), *attached] if attached else []),
        *([Text(EMBEDDED)] if embedded else []),
        *(block for resource in embedded for block in _embedded(resource)),
    ]


def _is_media(part: JsonObject) -> bool:
    return part["type"] in ("image", "audio")


def _linked_file(part: JsonObject) -> str:
    is_file = part["type"] == "resource_link" and part["uri"].startswith(_FILE)
    return str(part["uri"]).removeprefix(_FILE) if is_file else ""


def _words(part: JsonObject) -> str:
    if part["type"] == "text":
        return str(part["text"])
    return f"@{_linked_file(part) or lenient.text(part.get('resource', part), 'uri')}"


def _as_one_text(prompt: Sequence[JsonObject]) -> str:
    """Images are lost on the way, as they are in the real CLI."""
    text = ""
    for part in prompt:
        if (_is_media(part) or _linked_file(part)) and not text.endswith(" "):
            text += " "
        text += "" if _is_media(part) else _words(part)
    return text.strip()


def _heading(name: str) -> Text:
    return Text(f"\nContent from @{name}:\n")


def _embedded(resource: JsonObject) -> Iterator[Block]:
    yield _heading(lenient.text(resource, "uri"))
    if "text" in resource:
        yield Text(lenient.text(resource, "text"))
    else:
        yield Image(lenient.text(resource, "mimeType") or "application/octet-stream", lenient.text(resource, "blob"))


def _attachment(project: Project, reporter: Reporter, name: str) -> list[Block]:
    path = os.path.normpath(os.path.join(project.config.cwd, name))
    if (
        project.config.runtime.home.is_off_limits(path)
        or not os.path.isfile(path)
        or Ignores(project.config, {}).hide(path)
    ):
        return []
    if problem := project.workspace.why_out_of_reach(path):
        if files.is_inside(path, project.config.cwd):
            reporter.remark(f"Warning: skipping access to `{name}`. Reason: {problem}")
            return []
        if not _may_read(project, reporter, name):
            return [_heading(name), Text(f"[Warning: Access to absolute path `{name}` denied by user.]")]
    try:
        content = read_image(path) or read_for_model(path)
    except OSError as error:
        reporter.remark(f"Warning: file read failed for `{name}`. Reason: {error}")
        return []
    if content is None:
        content = f"Cannot display content of binary file: {os.path.relpath(path, project.config.cwd)}"
    return [_heading(name), *([Text(content) if isinstance(content, str) else content] if content else [])]


def _may_read(project: Project, reporter: Reporter, name: str) -> bool:
    call = {
        "toolCallId": f"resolve-prompt-{name}-{project.config.runtime.ids.uuid()}",
        "status": "pending",
        "title": f"Allow access to absolute path: {name}",
        "content": items.content(f"The Agent needs access to read an attached file outside your workspace: {name}"),
        "locations": [],
        "kind": "read",
    }
    options = [approvals.option(approvals.ONCE, "Allow once"), approvals.option(approvals.DECLINED, "Deny")]
    response = reporter.ask("session/request_permission", options=options, toolCall=call)
    return approvals.choice_in(response) == approvals.ONCE
