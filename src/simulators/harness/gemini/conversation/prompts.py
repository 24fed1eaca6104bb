"""What the model is sent besides the conversation."""

from collections.abc import Sequence

from simulators.clients.gemini import SESSION_CONTEXT
from simulators.conversation import Block, Call, Message, Result, Text
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.settings import memory
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension

INTERRUPTED = "[The previous response was interrupted before it completed.]"

_SYSTEM = "You are Gemini CLI, a non-interactive agent for software work. Use the tools that you are given."
_AGENTS, _SKILLS = "${SubAgents}", "${AgentSkills}"
_FROM_SERVER = (
    "From the tool server '{}':\n---[start of server instructions]---\n{}\n---[end of server instructions]---"
)
# The API wants a signature on the first call of a reply, and takes this in place of a real one.
_NO_SIGNATURE = "skip_thought_signature_validator"


def system(project: Project) -> Message:
    """With the user's own GEMINI.md. GEMINI_SYSTEM_MD names a file that replaces the rest."""
    config = project.config
    named = config.env.get("GEMINI_SYSTEM_MD", "")
    path = config.project_path("system.md") if named.lower() in ("1", "true") else named and config.resolve(named)
    own_memory = memory.contents(config, memory.files_in(config, [config.folder]))
    skills = _catalogue("skill", {name: skill.description for name, skill in project.skills.items()})
    agents = _catalogue("subagent", {name: agent.description for name, agent in project.agents.items()})
    template = (path and memory.read(config, path)) or f"{_SYSTEM}\n\n{_AGENTS}{_SKILLS}"
    own = template.replace(_AGENTS, agents).replace(_SKILLS, skills).strip()
    return Message("system", [Text(f"{own}\n\n{_tagged('loaded_context', own_memory)}".rstrip())])


def session_context(config: Config, extensions: Sequence[Extension], servers: dict[str, str]) -> Message:
    """It names no date and no folder, so that token counts are the same wherever and whenever a test runs."""
    project = memory.contents(config, memory.project_files(config))
    project = "\n\n".join(filter(None, [project, *(_FROM_SERVER.format(*each) for each in servers.items())]))
    extended = memory.contents(config, [path for extension in extensions for path in extension.context_files])
    loaded = _tagged("loaded_context", _tagged("extension_context", extended) + _tagged("project_context", project))
    return Message("user", [Text(f"{SESSION_CONTEXT}\n{loaded}</session_context>")])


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


def closing_messages(history: Sequence[Message]) -> list[Message]:
    """What must come before a new prompt, when the last turn ended among its tools."""
    last = history[-1].blocks if history else ()
    unanswered: list[Block] = [Result(b.id, INTERRUPTED, True, b.name) for b in last if isinstance(b, Call)]
    if not unanswered and not any(isinstance(block, Result) for block in last):
        return []
    return [*([Message("user", unanswered)] if unanswered else []), Message("assistant", [Text(INTERRUPTED)])]


def _catalogue(kind: str, descriptions: dict[str, str]) -> str:
    entries = (f"<name>{name}</name>\n<description>{text}</description>\n" for name, text in descriptions.items())
    return _tagged(f"available_{kind}s", "".join(_tagged(kind, entry) for entry in entries))


def _tagged(tag: str, text: str) -> str:
    return text and f"<{tag}>\n{text}</{tag}>\n"
