"""Slash commands that end without a turn of the model's: the CLI's own, and any that fails."""

from collections.abc import Callable
from typing import NoReturn

from simulators.conversation import Json, JsonObject
from simulators.harness.agent.endings import TurnOver
from simulators.harness.claude.conversation import compaction, failures, reports
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.model_hooks import Switch
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.settings import models

_CAVEAT = "<local-command-caveat>The user ran the command below. It is no request.</local-command-caveat>"


def run(
    dialogue: Dialogue, name: str, arguments: str, announce: Callable[[], None], choose_model: Callable[[str], None]
) -> str:
    """Returns the result's text. `announce` prints the turn's `init`, which says how things stand afterwards."""
    dialogue.turn.extra["local_command"] = name
    if name == "compact":
        _compact(dialogue, arguments, announce)
        return ""
    if name == "clear":
        _clear(dialogue)
        announce()
        return ""
    text, fields = _model(dialogue, arguments, choose_model) if name == "model" else _answer(dialogue, name, arguments)
    announce()
    source = f"<local-command-stdout>{text}</local-command-stdout>"
    dialogue.transcript.add_user(_CAVEAT, isMeta=True)
    dialogue.transcript.add_user(invocation(name, arguments))
    kept = dialogue.transcript.add("system", subtype="local_command", content=source, level="info", isMeta=False)
    message = failures.synthetic_message(dialogue.runtime.ids.uuid(), text, "end_turn", None)
    dialogue.show(
        dialogue.transcript.draft("assistant", message=message, uuid=kept["uuid"]),
        local_command_source=source,
        **{"local_command_run": {"command": name, "args": arguments}, **fields},
    )
    return text


def _answer(dialogue: Dialogue, name: str, arguments: str) -> tuple[str, JsonObject]:
    """What a command says, and further fields of the event that says it."""
    record = dialogue.shared.record
    if name == "context":
        report = reports.context(dialogue, dialogue.model_name)
        return reports.context_text(report), {"context_usage": report}
    if name == "usage":
        return reports.usage_text(reports.usage(record)), {}
    if not arguments:
        dialogue.runtime.not_modelled("/rename without a title")
    record.rename(title := arguments or "Simulated session")
    return f"Session renamed to: {title}", _as_note(name, arguments)


def _model(dialogue: Dialogue, name: str, choose: Callable[[str], None]) -> tuple[str, JsonObject]:
    if not name:
        dialogue.runtime.not_modelled("/model without a name")
        return f"Current model: {models.title(dialogue.model_name)}", {}
    switch, cancel = Switch(dialogue, dialogue.model_name, name, "command"), dialogue.runtime.cancel
    title = models.title(switch.wanted)
    if objection := switch.objection(cancel):
        return f"Model switch to {title} was blocked by a PreModelSwitch hook: {objection.strip()}", {}
    choose(name)
    switch.announce(cancel)
    return f"Set model to `{title}` for this session only", _as_note("model", name)


def _as_note(name: str, arguments: str) -> JsonObject:
    return {"local_command_run": {"command": name, "args": arguments, "form": "note"}}


def invocation(name: str, arguments: str) -> str:
    """As the conversation records a command of the CLI's own."""
    tags = {"name": f"/{name}", "message": name, "args": arguments}
    return ("\n" + " " * 12).join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def fail(dialogue: Dialogue, name: str, problem: str, arguments: str = "", **outcome: str) -> NoReturn:
    dialogue.turn.extra.setdefault("local_command", "custom")
    message = failures.synthetic_message(dialogue.runtime.ids.uuid(), problem, "end_turn", None)
    dialogue.show(
        dialogue.transcript.draft("assistant", message=message),
        local_command_source=f"<local-command-stderr>{problem}</local-command-stderr>",
        local_command_run={"command": name, "args": arguments},
        local_command_outcome={"kind": "failed", **outcome},
    )
    raise TurnOver(ClaudeEnded.LOCAL, problem)


def end_with(dialogue: Dialogue, text: str, **fields: Json) -> NoReturn:
    """For a command of the user's that ends without asking the model."""
    dialogue.turn.extra["local_command"] = "custom"
    message = failures.synthetic_message(dialogue.runtime.ids.uuid(), text, "end_turn", None)
    source = f"<local-command-stdout>{text}</local-command-stdout>"
    dialogue.show(dialogue.transcript.draft("assistant", message=message), local_command_source=source, **fields)
    raise TurnOver(ClaudeEnded.LOCAL, text)


def _clear(dialogue: Dialogue) -> None:
    shared, runtime = dialogue.shared, dialogue.runtime
    shared.hooks.end_session("clear")
    reset_id = runtime.ids.uuid()
    shared.events.emit(
        {
            "type": "conversation_reset",
            "new_conversation_id": reset_id,
            "uuid": reset_id,
            "trigger": "clear",
            "user_message_uuid": runtime.ids.uuid(),
            "timestamp": runtime.clock.iso(),
        }
    )
    shared.events.system("background_tasks_changed", tasks=[])
    shared.record.begin(runtime.ids.uuid())
    dialogue.transcript, dialogue.notes, dialogue.context_tokens = shared.record.transcript, [], 0
    dialogue.fire_start("clear")


def _compact(dialogue: Dialogue, instructions: str, announce: Callable[[], None]) -> None:
    try:
        verdicts = compaction.on_request(dialogue, instructions, announce)
    except compaction.NotCompacted as failure:
        announce()
        lead = "" if isinstance(failure, compaction.Blocked) else "Error: "
        fail(dialogue, "compact", f"{lead}{failure}", instructions)
    dialogue.transcript.add_user(invocation("compact", instructions))
    outcomes = "\n".join(line for verdict in verdicts for line in _outcomes(verdict))
    entry = dialogue.transcript.add_user(f"<local-command-stdout>Compacted {outcomes}</local-command-stdout>")
    dialogue.show(entry, isReplay=True, local_command_run={"command": "compact", "args": ""})


def _outcomes(verdict: Verdict) -> list[str]:
    return [
        f"{verdict.event} [{run.hook.command}] {'completed successfully' if run.exit == 0 else 'failed'}"
        + (f": {said}" if (said := (run.stdout if run.exit == 0 else run.stderr).strip()) else "")
        for run in verdict.runs
    ]
