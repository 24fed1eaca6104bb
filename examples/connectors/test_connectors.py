from claude_connector import ClaudeConnector
from codex_connector import CodexConnector
from gemini_connector import GeminiConnector

from simulators.testing import conformance


class TestClaude(conformance.Suite):
    adapter = conformance.Adapter(
        connect=ClaudeConnector.connect,
        primary_model="claude-sonnet-4-6",
        secondary_model="claude-haiku-4-5",
        capabilities=conformance.Capabilities(replace=True, interrupt=True, usage=True),
        timeout=60,
    )


class TestCodex(conformance.Suite):
    adapter = conformance.Adapter(
        connect=CodexConnector.connect,
        primary_model="gpt-5.5",
        secondary_model="gpt-5.4",
        capabilities=conformance.Capabilities(replace=True, interrupt=True, usage=True),
        timeout=60,
    )


class TestGemini(conformance.Suite):
    adapter = conformance.Adapter(
        connect=GeminiConnector.connect,
        primary_model="gemini-2.5-pro",
        secondary_model="gemini-2.5-flash",
        capabilities=conformance.Capabilities(replace=True, interrupt=True, structured_output=False, fork=False),
        timeout=60,
    )
