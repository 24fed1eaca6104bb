"""Which of the CLI's variables a hook, a command or an MCP server does not get."""

import re

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import Config

# Nested fakes find their scenario and journal by the last of these.
_KEPT_PREFIXES = ("GEMINI_CLI_", "GIT_CONFIG_", "SIM_")
_HARMLESS = (
    "PATH HOME LANG SHELL TEMP TMP TMPDIR USER LOGNAME TERM COLORTERM ADDITIONAL_CONTEXT AVAILABLE_LABELS BRANCH_NAME "
    "DESCRIPTION EVENT_NAME GITHUB_ENV IS_PULL_REQUEST ISSUES_TO_TRIAGE ISSUE_BODY ISSUE_NUMBER ISSUE_TITLE "
    "PULL_REQUEST_NUMBER REPOSITORY TITLE TRIGGERING_ACTOR"
)
_SECRET_NAME = (
    r".*(TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT).*|(AZURE_)?CLIENT_ID|AZURE_TENANT_ID"
    r"|DB_URI|DATABASE_URL|CONNECTION_STRING|AWS_DEFAULT_REGION|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID"
    r"|GOOGLE_CLOUD_(PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID"
)
_SECRET_VALUE = (
    r"(?i)-----BEGIN (\w+ PRIVATE KEY|CERTIFICATE)|(https?|ftp|smtp)://[^:\s]+:[^@\s]+@|(gh[pousr]|github_pat)_\w{36}"
    r"|AIzaSy[\w-]{33}|AKIA[A-Z0-9]{16}|eyJ[\w-]*\.[\w-]*\.|[sr]k_(live|test)_[a-z0-9]{24}|xox[abpr]-[a-z0-9-]"
)
_LOADS_CODE = (
    r"(_FORCE_)?NODE_OPTIONS|NODE_(CLI_FLAGS|PATH)|ELECTRON_RUN_AS_NODE|PYTHON(PATH|STARTUP)|RUBY(OPT|LIB)"
    r"|PERL5(OPT|LIB|DB)|LD_(PRELOAD|AUDIT|DEBUG|PROFILE|LIBRARY_PATH)|DYLD_(INSERT_LIBRARIES|FORCE_FLAT_NAMESPACE)"
    r"|DYLD_(FALLBACK_)?(LIBRARY|FRAMEWORK)_PATH|(BASH_)?ENV|JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|CLASSPATH"
    r"|DOTNET_STARTUP_HOOKS|CORECLR_(PROFILER_PATH|ENABLE_PROFILING)"
)


def for_hooks(config: Config) -> dict[str, str]:
    is_on = config.settings.redaction.get("enabled") is True or _is_strict(config)
    return for_servers(config) if is_on else config.env


def for_commands(config: Config) -> dict[str, str]:
    """Here the settings cannot allow a name that looks like a secret's."""
    if (env := for_hooks(config)) is config.env:
        return env
    return {name: env[name] for name in env if name.startswith(_KEPT_PREFIXES) or not _names_a_secret(name)}


def for_servers(config: Config) -> dict[str, str]:
    """These lose the secrets whatever the settings say."""
    allowed, blocked = (
        {*map(str.upper, lenient.entries(config.settings.redaction, key))} for key in ("allowed", "blocked")
    )
    is_strict = _is_strict(config)

    def passes(name: str, value: str) -> bool:
        if name.startswith(_KEPT_PREFIXES):
            return True
        if re.search(_SECRET_VALUE, value):
            return False
        is_harmless = name in _HARMLESS.split() or not (is_strict or _names_a_secret(name))
        return name in allowed or (is_harmless and name not in blocked)

    return {name: value for name, value in config.env.items() if passes(name.upper(), value)}


def given_to_server(config: Config, name: str, env: JsonObject) -> JsonObject:
    """A server's own `env` may not change what an interpreter or the linker loads."""
    refused = [key for key in env if re.fullmatch(_LOADS_CODE, key.upper())]
    for key in refused:
        config.runtime.console.err(f"Blocked dangerous environment variable override for MCP server '{name}': {key}\n")
    return {key: value for key, value in env.items() if key not in refused}


def _names_a_secret(name: str) -> bool:
    return re.fullmatch(_SECRET_NAME, name.upper()) is not None


def _is_strict(config: Config) -> bool:
    """In GitHub Actions only known names pass. A scripted test must not depend on where it runs, though."""
    in_actions = bool(config.env.get("GITHUB_SHA")) and config.runtime.needs_trust(config.base_url)
    return in_actions or config.env.get("SURFACE") == "Github"
