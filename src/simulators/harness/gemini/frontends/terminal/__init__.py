"""The terminal mode: gemini's `Chat`, what it tells the shared screen, its dialogs, and its `look/`."""
