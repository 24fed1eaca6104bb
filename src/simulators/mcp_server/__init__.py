"""An MCP server with a scenario's `mcp_tools`.

`tools` and `protocol` do no I/O. `stdio` and `http` carry their replies, and only `http` may import asyncio or aiohttp:
a client starts a server on stdio for each of its runs.
"""
