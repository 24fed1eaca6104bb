"""What Ollama refuses: only what it cannot read."""

from simulators.conversation import Refused
from simulators.wires.refusals.table import Table, as_read

TABLE = Table(as_read, overflow=lambda tokens, window: Refused("the input length exceeds the context length"))
