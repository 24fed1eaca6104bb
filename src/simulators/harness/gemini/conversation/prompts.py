"""What the model is sent besides the conversation."""

import os
import re
from collections.abc import Iterable, Sequence

from simulators.clients.gemini import DISCOVERED, SESSION_CONTEXT
from simulators.conversation import Block, Call, Message, Result, Text
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.system import files

INTERRUPTED = "[The previous response was interrupted before it completed.]"

_SYSTEM = "You are Gemini CLI, a non-interactive agent for software work. Use the tools that you are given."
# The API wants a signature on the first call of a reply, and takes this in place of a real one.
_NO_SIGNATURE = "skip_thought_signature_validator"
_CODE_OR_IMPORT = r"(?s)(`+).*?\1|(?<!\S)@([./A-Za-z]\S*)"
_DEEPEST_IMPORT = 5


def system(config: Config) -> Message:
    """With the user's own GEMINI.md. GEMINI_SYSTEM_MD names a file that replaces the rest."""
    named = config.env.get("GEMINI_SYSTEM_MD", "")
    path = config.project_path("system.md") if named.lower() in ("1", "true") else named and config.resolve(named)
    memory = remembered(config, _memory_in(config, [config.folder]))
    own = (path and _read(config, path).strip()) or _SYSTEM
    return Message("system", [Text(f"{own}\n\n{_tagged('loaded_context', memory)}".rstrip())])


def session_context(config: Config, extensions: Sequence[Extension]) -> Message:
    """It names no date and no folder, so that token counts are the same wherever and whenever a test runs."""
    project = remembered(config, _project_memory(config))
    extended = remembered(config, [path for extension in extensions for path in extension.context_files])
    loaded = _tagged("loaded_context", _tagged("extension_context", extended) + _tagged("project_context", project))
    return Message("user", [Text(f"{SESSION_CONTEXT}\n{loaded}</session_context>")])


def discovered(config: Config, folders: Sequence[str]) -> str:
    """What is added to the result of the first tool that goes into these folders."""
    memory = remembered(config, _memory_in(config, folders))
    return memory and f"{DISCOVERED}{memory}--- End Project Context ---"


def memory_files(config: Config, extensions: Sequence[Extension]) -> list[str]:
    """Those that a session starts with."""
    extended = [path for extension in extensions for path in extension.context_files]
    return [
        path
        for path in (*_memory_in(config, [config.folder]), *extended, *_project_memory(config))
        if _read(config, path)
    ]


def extend(history: list[Message], message: Message) -> None:
    """Add to a history in the form that the API wants: roles alternate, and a reply's first call is signed."""
    blocks = list(message.blocks)
    for index, block in enumerate(blocks):
        if isinstance(block, Call):
            blocks[index] = block._replace(signature=block.signature or _NO_SIGNATURE)
            break
    if history and history[-1].role == message.role:
        blocks[:0] = history.pop().blocks
    if blocks:
        history.append(Message(message.role, blocks))


def loose_ends(history: Sequence[Message]) -> list[Message]:
    """What must come before a new prompt, when the last turn ended among its tools."""
    last = history[-1].blocks if history else ()
    unanswered: list[Block] = [Result(b.id, INTERRUPTED, True, b.name) for b in last if isinstance(b, Call)]
    if not unanswered and not any(isinstance(block, Result) for block in last):
        return []
    return [*([Message("user", unanswered)] if unanswered else []), Message("assistant", [Text(INTERRUPTED)])]


def remembered(config: Config, paths: Iterable[str]) -> str:
    texts = {path: text for path in paths if (text := _with_imports(config, [path]).strip())}
    return "".join(
        f"--- Context from: {path} ---\n{text}\n--- End of Context from: {path} ---\n" for path, text in texts.items()
    )


def _memory_in(config: Config, folders: Iterable[str]) -> list[str]:
    names = dict.fromkeys([*config.strings("context.fileName"), "GEMINI.md"])
    return [os.path.join(folder, name) for folder in folders for name in names]


def _project_memory(config: Config) -> list[str]:
    top = files.git_root(config.cwd) or config.cwd
    return _memory_in(config, [folder for folder in reversed(files.ancestors(config.cwd)) if len(folder) >= len(top)])


def _with_imports(config: Config, chain: Sequence[str]) -> str:
    """The last file of a chain of imports, with each `@path` outside code replaced by that file."""

    def imported(found: re.Match[str]) -> str:
        if not (name := found[2]):
            return found[0]
        path = os.path.normpath(os.path.join(os.path.dirname(chain[-1]), name))
        top = os.path.dirname(chain[0])
        if path in chain or not os.path.isfile(path) or not files.is_inside(path, files.git_root(top) or top):
            return f"<!-- Import failed: {name} -->"
        text = _with_imports(config, [*chain, path])
        return f"<!-- Imported from: {name} -->\n{text}\n<!-- End of import from: {name} -->"

    text = _read(config, chain[-1])
    return re.sub(_CODE_OR_IMPORT, imported, text) if "@" in text and len(chain) <= _DEEPEST_IMPORT else text


def _read(config: Config, path: str) -> str:
    try:
        return "" if config.runtime.home.is_off_limits(path) else files.read_optional(path) or ""
    except (OSError, ValueError):
        return ""


def _tagged(tag: str, text: str) -> str:
    return text and f"<{tag}>\n{text}</{tag}>\n"
