"""The types of the settings that the fake uses."""

from simulators.conversation import JsonObject
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.flags import SANDBOX_MODES

_STRINGS = {"*": str}
_WORDS = [str]
_TOOL_APPROVAL = ("auto", "prompt", "writes", "approve")
REVIEWERS = ("user", "auto_review", "guardian_subagent")
MCP_SERVER = {
    **dict.fromkeys(("command", "url", "cwd", "bearer_token_env_var"), str),
    **dict.fromkeys(("args", "enabled_tools", "disabled_tools"), _WORDS),
    **dict.fromkeys(("env", "http_headers", "env_http_headers"), _STRINGS),
    **dict.fromkeys(("enabled", "required"), bool),
    **dict.fromkeys(("startup_timeout_sec", "tool_timeout_sec"), float),
    "env_vars": [object],
    "default_tools_approval_mode": _TOOL_APPROVAL,
    "tools": {"*": {"approval_mode": _TOOL_APPROVAL}},
}
_SHAPE = {
    **dict.fromkeys(("model", "model_provider", "openai_base_url", "developer_instructions"), str),
    **dict.fromkeys(("model_reasoning_effort", "model_reasoning_summary", "model_verbosity"), str),
    **dict.fromkeys(("model_context_window", "model_auto_compact_token_limit", "project_doc_max_bytes"), int),
    **dict.fromkeys(("model_instructions_file", "instructions", "personality", "service_tier"), str),
    "review_model": str,
    "tool_output_token_limit": int,
    "skills": {"config": [{"name": str, "path": str, "enabled!": bool}], "include_instructions": bool},
    "profiles": {"*": {}},
    "approvals_reviewer": REVIEWERS,
    "project_doc_fallback_filenames": [str],
    "approval_policy": ("untrusted", "on-failure", "on-request", "granular", "never"),
    "sandbox_mode": SANDBOX_MODES,
    "sandbox_workspace_write": {"writable_roots": [str], "exclude_slash_tmp": bool, "exclude_tmpdir_env_var": bool},
    "shell_environment_policy": {
        "inherit": ("core", "all", "none"),
        "ignore_default_excludes": bool,
        "exclude": [str],
        "include_only": [str],
        "set": _STRINGS,
    },
    "notify": [str],
    "features": {"*": object},
    "tools": {"update_plan": {"enabled": bool}},
    "hooks": {"state": {"*": {"enabled": bool, "trusted_hash": str}}},
    "projects": {"*": {"trust_level": ("trusted", "untrusted")}},
    "plugins": {"*": {"enabled": bool}},
    "marketplaces": {"*": {"source": str}},
    "mcp_servers": {"*": MCP_SERVER},
    "model_providers": {
        "*": {
            **dict.fromkeys(("name", "base_url", "env_key", "wire_api", "experimental_bearer_token"), str),
            **dict.fromkeys(("request_max_retries", "stream_max_retries"), int),
            **dict.fromkeys(("http_headers", "env_http_headers"), _STRINGS),
        }
    },
}


def check(values: JsonObject) -> None:
    """Raises `Invalid`."""
    validation.check(values, _SHAPE)
    for name, server in values.get("mcp_servers", {}).items():
        if "command" not in server and "url" not in server:
            raise validation.Invalid("invalid transport", ("mcp_servers", name))
    for name, provider in values.get("model_providers", {}).items():
        if (wire := provider.get("wire_api", "responses")) != "responses":
            path = ("model_providers", name, "wire_api")
            raise validation.Invalid(f'`wire_api = "{wire}"` is no longer supported.', path)
