"""The ways in which only this CLI's turns end."""

from simulators.harness.agent.endings import Reason


class EndedBy(Reason):
    HOOK_STOP = "stopped"
    TOOL_HOOK_STOP = "stopped_at_tool"
    BLOCKED_PROMPT = "blocked"
    TURN_LIMIT = "turn_limit"
    BAD_INPUT = "bad_input"
    INVALID_REPLY = "invalid_reply"
    NOBODY_TO_ASK = "abandoned"
    DECLINED_CALLS = "declined"


HOOK_STOPS = (EndedBy.HOOK_STOP, EndedBy.TOOL_HOOK_STOP)
