"""Says what a configuration asks for that the fake lacks. A run with no configuration never loads the table."""

from collections.abc import Sequence

from simulators.harness.gemini.settings import surface
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension


def of_configuration(config: Config, extensions: Sequence[Extension]) -> None:
    runtime = config.runtime
    runtime.notice(surface.VARIABLES, config.env)
    runtime.notice(surface.SETTINGS, config.settings.document)
    for extension in extensions:
        runtime.notice(surface.EXTENSION_KEYS, extension.manifest)
        runtime.notice(surface.SETTINGS, {"mcpServers": extension.servers})
    if not config.env.get("SIM_SCENARIO"):
        _of_vertex(config)


def _of_vertex(config: Config) -> None:
    """The real CLI would call Google in each of these cases."""
    has_url = config.login.base_url or config.env.get("GOOGLE_VERTEX_BASE_URL")
    if config.uses_vertex and not has_url:
        config.runtime.not_modelled("Vertex AI without GOOGLE_VERTEX_BASE_URL")
    elif config.uses_vertex and not config.api_key:
        config.runtime.not_modelled("Google's default credentials: it sends Vertex AI a dummy token")
    elif not config.base_url and has_url:
        config.runtime.not_modelled("GOOGLE_VERTEX_BASE_URL without the auth type vertex-ai: it plays `hello`")
