"""`gemini --acp`: the Agent Client Protocol on stdio. A one-shot run imports none of it."""
