"""Awkward or broken framings that real servers have sent. A quirk does nothing on a wire that cannot have it."""

from collections.abc import Mapping

from simulators.playback.quirks import anthropic, calls, chat, google, responses, transport
from simulators.playback.quirks.base import Quirk
from simulators.wires.base import Wire

QUIRKS: dict[str, type[Quirk]] = {
    "pings": transport.Pings,
    "split-utf8": transport.SplitUtf8,
    "error-in-200": transport.ErrorIn200,
    "empty-arguments": calls.EmptyArguments,
    "no-argument-deltas": calls.NoArgumentDeltas,
    "cut-arguments": calls.CutArguments,
    "length-as-tools": calls.LengthAsTools,
    "shared-call-id": calls.SharedCallId,
    "empty-call-id": calls.EmptyCallId,
    "no-finish-reason": chat.NoFinishReason,
    "tools-finish-stop": chat.ToolsFinishStop,
    "no-tool-index": chat.NoToolIndex,
    "tool-index-zero": chat.ToolIndexZero,
    "object-arguments": chat.ObjectArguments,
    "changing-chunk-id": chat.ChangingChunkId,
    "filter-chunks": chat.FilterChunks,
    "response-failed": responses.ResponseFailed,
    "flat-error": responses.FlatError,
    "nested-error": responses.NestedError,
    "empty-final-output": responses.EmptyFinalOutput,
    "no-content": google.NoContent,
    "empty-content": google.EmptyContent,
    "no-parts": google.NoParts,
    "malformed-function-call": google.MalformedFunctionCall,
    "revised-usage": anthropic.RevisedUsage,
}


def for_wire(wire: Wire, wanted: Mapping[str, float]) -> list[Quirk]:
    """In the table's order, so that the order in a scenario does not matter."""
    return [kind(wire, wanted[name]) for name, kind in QUIRKS.items() if name in wanted and kind.fits(wire)]
