"""Whether the CLI has credentials, and the headers that carry them."""

import os
import sys

from simulators.harness.gemini.settings.config import Config

NO_CREDENTIALS = 41

_GOOGLE_SIGN_INS = ("oauth-personal", "compute-default-credentials")


def problem(config: Config) -> str:
    """Why the real CLI would not start, if it would not."""
    method = config.auth_type
    if not config.runtime.needs_credentials(config.base_url):
        # A home that was set up by hand, with no credentials and no scenario, is one where nobody has logged in.
        logged_out = not method and not config.env.get("SIM_SCENARIO") and os.path.exists(config.user_file)
        return _no_method(config) if logged_out else ""
    if (enforced := config.settings.enforced_auth_type) not in ("", method):
        return f"The enforced authentication type is '{enforced}', but the current type is '{method}'."
    if config.settings.uses_external_auth:
        return ""
    if method in _GOOGLE_SIGN_INS:
        config.runtime.not_modelled(f"the auth type {method}")
        return ""
    if config.uses_vertex:
        return _vertex_problem(config) if config.env.get("GOOGLE_VERTEX_BASE_URL") else ""
    if method != "gemini-api-key":
        return "Invalid auth method selected."
    if not config.api_key:
        return "When using Gemini API, you must specify the GEMINI_API_KEY environment variable."
    return ""


def lacks_key(config: Config) -> bool:
    """All that an ACP session checks. With a base URL and no method, it takes the URL for a gateway."""
    if config.api_key:
        return False
    if not config.runtime.needs_credentials(config.base_url):
        return bool(problem(config))
    return config.settings.auth_type == "gemini-api-key"


def headers(config: Config, model: str) -> dict[str, str]:
    key, client = config.api_key, "acp" if config.speaks_acp else "tui"
    processor = "arm64" if os.uname().machine in ("arm64", "aarch64") else "x64"
    agent = f"GeminiCLI-{client}/{config.runtime.version}/{model} ({sys.platform}; {processor}; terminal)"
    fields = {"user-agent": agent, "x-goog-api-key": key}
    if config.env.get("GEMINI_API_KEY_AUTH_MECHANISM") == "bearer":
        fields["authorization"] = f"Bearer {key}"
    if config.uses_vertex and not key:
        fields = {"user-agent": agent, "authorization": "Bearer sim-access-token"}
    custom = [entry.partition(":") for entry in config.env.get("GEMINI_CLI_CUSTOM_HEADERS", "").split(",")]
    fields |= {name.strip().lower(): value.strip() for name, colon, value in custom if colon and name.strip()}
    return fields | {name.lower(): value for name, value in config.login.headers.items()}


def _vertex_problem(config: Config) -> str:
    if config.api_key or (config.env.get("GOOGLE_CLOUD_PROJECT") and config.env.get("GOOGLE_CLOUD_LOCATION")):
        return ""
    return (
        "When using Vertex AI, you must specify either:\n"
        "• GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION environment variables.\n"
        "• GOOGLE_API_KEY environment variable (if using express mode)."
    )


def _no_method(config: Config) -> str:
    return (
        f"Please set an Auth method in your {config.user_file} or specify one of the following environment variables "
        "before running: GEMINI_API_KEY, GOOGLE_GENAI_USE_VERTEXAI, GOOGLE_GENAI_USE_GCA\n"
        "sim: or set SIM_SCENARIO, which needs no credentials."
    )
