"""Why a turn ends, beside the reasons that every CLI has."""

from simulators.harness.agent.endings import Reason


class ClaudeEnded(Reason):
    """All but `LOCAL` are a result's `terminal_reason`."""

    LOCAL = "local"
    """The model was never asked."""
    TOOL_DEFERRED = "tool_deferred"
    HOOK_STOPPED = "hook_stopped"
    STOP_HOOK_PREVENTED = "stop_hook_prevented"
    MAX_TURNS = "max_turns"
    BUDGET_EXHAUSTED = "budget_exhausted"
    STRUCTURED_OUTPUT_RETRY_EXHAUSTED = "structured_output_retry_exhausted"
    ABORTED_STREAMING = "aborted_streaming"
    ABORTED_TOOLS = "aborted_tools"
