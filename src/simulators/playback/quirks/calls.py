"""Quirks in tool calls, on every wire that can carry them."""

from collections.abc import Callable, Iterable, Sequence

from simulators.conversation import Call, Reply
from simulators.playback.quirks.base import Quirk
from simulators.wires.base import Frame, pieces

# Google sends arguments as an object, which cannot be empty text or cut short.
_ARGUMENTS_AS_TEXT = ("anthropic", "chat", "responses", "converse")


def _with_calls(reply: Reply, change: Callable[[Call], Call]) -> Reply:
    return reply._replace(blocks=[change(block) if isinstance(block, Call) else block for block in reply.blocks])


class EmptyArguments(Quirk):
    """A call without arguments has "" for them, and not "{}"."""

    codecs = _ARGUMENTS_AS_TEXT

    def reply(self, reply: Reply) -> Reply:
        return _with_calls(reply, lambda call: call._replace(arguments="") if call.arguments == "{}" else call)


class NoArgumentDeltas(EmptyArguments):
    """A call without arguments streams nothing for them."""

    def reply(self, reply: Reply) -> Reply:
        reply = super().reply(reply)
        self._wanted = [bool(piece) or not isinstance(block, Call) for block in reply.blocks for piece in pieces(block)]
        return reply

    def frames(self, frames: Sequence[Frame]) -> Iterable[Frame]:
        wanted = iter(self._wanted)
        return [frame for frame in frames if not frame.content or next(wanted)]


class CutArguments(Quirk):
    """The token limit cuts the last call's arguments short."""

    codecs = _ARGUMENTS_AS_TEXT

    def reply(self, reply: Reply) -> Reply:
        if not reply.calls:
            return reply
        last = reply.calls[-1]
        cut = last._replace(arguments=last.arguments[: len(last.arguments) * 3 // 4])
        return _with_calls(reply, lambda call: cut if call is last else call)._replace(stop="length")


class LengthAsTools(Quirk):
    """A reply that the token limit has cut still says that it ended with calls."""

    def reply(self, reply: Reply) -> Reply:
        return reply._replace(stop="tools") if reply.calls and reply.stop == "length" else reply


class SharedCallId(Quirk):
    """Parallel calls share one id."""

    def reply(self, reply: Reply) -> Reply:
        # If any call must not really run, the id that they share has to say so.
        ids = [call.id for call in sorted(reply.calls, key=lambda call: not call.dry)]
        return _with_calls(reply, lambda call: call._replace(id=ids[0]))


class EmptyCallId(Quirk):
    """Calls have no id, except those whose id tells a fake CLI not to run them."""

    def reply(self, reply: Reply) -> Reply:
        return _with_calls(reply, lambda call: call if call.dry else call._replace(id=""))
