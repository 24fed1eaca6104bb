"""The terminal mode: codex's `Chat`, what it tells the shared screen, its dialogs, and its `look/`."""
