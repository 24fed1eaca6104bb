"""The MCP client that the three fakes share. What differs between the real ones is in each CLI's `Manners`.

The `mcp` package is not used because it needs asyncio and pydantic, and cannot be cancelled from a signal.
It may not import a CLI's folder.
"""

from simulators.harness.services.mcp.client import McpClient, text_of
from simulators.harness.services.mcp.connecting import connect
from simulators.harness.services.mcp.errors import McpClosed, McpError, McpRefused
from simulators.harness.services.mcp.manners import Manners

__all__ = ["Manners", "McpClient", "McpClosed", "McpError", "McpRefused", "connect", "text_of"]
