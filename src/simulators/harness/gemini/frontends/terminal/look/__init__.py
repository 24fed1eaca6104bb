"""How gemini's real screen looks: pure functions from the scene to lines. The plain screen never imports it."""
