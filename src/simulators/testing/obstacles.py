"""Says why a real CLI cannot play something, for `sim verify` and `pytest --sim-real`. Empty means that it can."""

from simulators.engine.answer import Answer
from simulators.engine.script import Script


def in_script(script: Script) -> str:
    if faults := script["harness"].get("faults"):
        kinds = ", ".join(dict.fromkeys(fault["kind"] for fault in faults))
        return f"only a fake can act out `harness.faults` ({kinds})"
    return "only a fake can replay `harness.raw`" if script["harness"].get("raw") else ""


def in_answer(answer: Answer) -> str:
    """Of an answer as a fake would get it. The words follow the rule's name."""
    if any(answer.returns):
        return "has `returns`, and a real CLI reports only what its tool did"
    if any(call.dry for call in answer.reply.calls):
        return "has a call without `execute: true`, and a real CLI cannot pretend to run one"
    return ""
