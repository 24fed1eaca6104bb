"""What Gemini's Interactions refuses. `previous_interaction_id` has been expanded by now. The words are our own."""

from simulators.conversation import Call, Refused, Request, Result
from simulators.wires.refusals import google
from simulators.wires.refusals.table import Table, as_read

TABLE = Table(as_read, google.TABLE.overflow)


@TABLE.always
def orphan_result(request: Request) -> None:
    calls = set()
    for block in (block for message in request.messages for block in message.blocks):
        if isinstance(block, Call):
            calls.add(block.id)
        elif isinstance(block, Result) and block.call_id not in calls:
            raise Refused(f"The function_result with call_id '{block.call_id}' answers no function_call.")
