"""The ways to drive a conversation: `exec`, a terminal, and `app-server`. They import no entry point."""
