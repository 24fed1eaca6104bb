"""What the model is sent: headers, system text, memory files, and the wrappers around injected text."""

from simulators.clients.claude import BILLING_LINE, STOP_FEEDBACK, SUBAGENT_MARK
from simulators.conversation import Message, Text
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.memory import Memory
from simulators.harness.claude.store import messages

SYSTEM = "You are a coding agent. Use the tools that you are offered to do what the user asks."
INTERRUPTED = "[Request interrupted by user]"
SILENT = "[Your previous response had no visible output. Please continue and produce a user-visible response.]"
CUT_OFF = "Output token limit hit. Go on from where the reply was cut off."
REFUSED = "Your response above was stopped by a safety classifier. Do not repeat it."
OUTPUT_NUDGE = (
    "[structured-output-enforce] You MUST call the StructuredOutput tool to complete this request. Call this tool now."
)


def headers(config: Config, version: str, session_id: str) -> dict[str, str]:
    custom = (line.partition(":") for line in config.env.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines())
    return {
        "accept": "application/json",
        "anthropic-version": "2023-06-01",
        "anthropic-beta": ",".join(["claude-code-20250219", *config.arguments.all("--betas")]),
        "user-agent": f"claude-cli/{version} (external, {config.entrypoint})",
        "x-shared": "cli",
        "x-claude-code-session-id": session_id,
        **config.credential,
        **{name.strip().lower(): value.strip() for name, colon, value in custom if colon},
    }


def system(
    config: Config, version: str, text: str, deferred: list[str], servers: dict[str, str], is_subagent: bool
) -> Message:
    """`servers` are the instructions of the MCP servers, by name."""
    billing = f"{BILLING_LINE} cc_version={version}; cc_entrypoint={config.entrypoint};"
    parts = [f"{billing} {SUBAGENT_MARK};" if is_subagent else billing, text, f"Working directory: {config.cwd}"]
    if deferred:
        parts.append("\n".join(["These deferred tools can be loaded with ToolSearch:", *deferred]))
    if servers:
        parts.append("\n\n".join(["# MCP Server Instructions", *(f"## {name}\n{servers[name]}" for name in servers)]))
    return Message("system", [Text(part) for part in parts if part])


def instructions(memories: list[Memory]) -> list[Message]:
    text = "\n\n".join(f"Contents of {memory.path}:\n\n{memory.text.strip()}" for memory in memories)
    return [Message("user", [Text(messages.reminder(text))])] if memories else []


def stop_feedback(reason: str) -> str:
    return STOP_FEEDBACK + reason
