"""A slash command or a skill that the user starts: its prompt joins the conversation, or goes to a subagent."""

from collections.abc import Callable
from typing import NoReturn

from simulators.harness.claude.conversation import local_commands
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.settings import models
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.tools import expansion
from simulators.harness.formats import lenient


def check(dialogue: Dialogue, name: str, command: Definition) -> None:
    """Ends the turn unless users may start it."""
    if command.override == "off":
        said = f'Skill "{name}" is disabled via skillOverrides. Remove the override from your settings to run it.'
        local_commands.end_with(dialogue, said, local_command_outcome={"kind": "disabled", "overridden_skill": name})
    if not command.is_for_users:
        said = "This skill can only be invoked by Claude, not directly by users. "
        local_commands.end_with(dialogue, f'{said}Ask Claude to use the "{name}" skill for you.')


def expand(dialogue: Dialogue, name: str, command: Definition, arguments: str) -> None:
    try:
        text = expansion.expand(dialogue.tool_context, command, arguments)
    except expansion.ExpansionFailed as failure:
        local_commands.fail(dialogue, name, str(failure), shell_line_end=failure.end)
    dialogue.transcript.add_user([{"type": "text", "text": text}], isMeta=True)
    dialogue.notes += expansion.mentioned_files(dialogue.tool_context, text)
    if model := lenient.text(command.fields, "model").removeprefix("inherit"):
        dialogue.model_name = models.resolve(model, dialogue.shared.config.env)


def fork(dialogue: Dialogue, name: str, skill: Definition, arguments: str, announce: Callable[[], None]) -> NoReturn:
    """The subagent's report is the turn's result, and the conversation's own model is not asked."""
    if skill.fields.get("hooks"):
        dialogue.runtime.not_modelled("the hooks of a forked skill that the user starts")
    agent = dialogue.fork("", name, skill)
    try:
        agent.follow(arguments)
    except expansion.ExpansionFailed as failure:
        announce()
        local_commands.fail(dialogue, name, str(failure), shell_line_end=failure.end)
    announce()
    agent.show_held()
    dialogue.transcript.add_user(f"<local-command-stdout>{agent.report}</local-command-stdout>")
    if dialogue.fire_stop(dialogue.stop_fields(agent.report)).blocks:
        dialogue.runtime.not_modelled("a Stop hook that blocks after a forked skill")
    local_commands.end_with(dialogue, agent.report)
