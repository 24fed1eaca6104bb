"""How a request to a server fails."""


class McpError(Exception):
    def __init__(self, message: str, code: int | None = None) -> None:
        """`code` is set when the server answered with a JSON-RPC error."""
        super().__init__(message)
        self.code = code


class McpClosed(McpError):
    """The server's output ended before its answer."""


class McpRefused(McpError):
    """The server answered with an HTTP error."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"HTTP {status}: {body}")
        self.status = status
        self.body = body


class SessionExpired(McpRefused):
    """It no longer knows the session, and this client begins a new one."""
