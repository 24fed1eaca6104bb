"""What every CLI needs beside the loop: hooks, an MCP client, a host's lines and the terminal. It knows no CLI."""
