"""What differs between the real CLIs' MCP clients."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject

Stop = Literal["close stdin", "interrupt", "terminate", "terminate group"]


class Manners(NamedTuple):
    identity: JsonObject
    """Its `clientInfo`, but for the version."""
    protocol: str
    capabilities: JsonObject
    longest_result: int
    """Characters of text, beyond which the real CLI shortens a result."""
    farewell: Sequence[tuple[Stop, float]] = ()
    """What is done to end a server, and how many seconds it is then given. After the last it is killed."""
    probes: bool = False
    """On stdio it tries the stateless protocol first."""
    elicited: Literal["cancel", "decline"] | None = None
    """The answer to a question for a person when there is none. None: it does not know the method."""
    unknown_method: str = "Method not found"
    """`{}` is the method."""
    browses: Sequence[str] = ()
    """What it lists beside tools: `prompts` and `resources`."""
    names_roots: bool = False
    follows_tool_changes: bool = False
    expired: Mapping[int, str] = {}
    """The HTTP statuses that make it begin a new session, each with a word that the body must have."""
    leaves_origin: bool = False
    """It follows a redirect to another host or port."""
