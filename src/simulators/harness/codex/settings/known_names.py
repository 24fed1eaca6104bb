"""The settings that the real CLI knows. It passes over any other in a file, and refuses it after `-c`."""

from collections.abc import Iterator

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.settings import features

_TOP_LEVEL = """
    agents allow_login_shell allow_symlinked_codex_home analytics approval_policy approvals_reviewer apps
    apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use chatgpt_base_url
    check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak
    default_permissions desktop developer_instructions disable_paste_burst experimental_compact_prompt_file
    experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
    experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url experimental_realtime_ws_model
    experimental_realtime_ws_startup_context experimental_thread_store experimental_thread_store_endpoint
    experimental_use_unified_exec_tool features feedback file_opener forced_chatgpt_workspace_id forced_login_method
    ghost_snapshot goals hide_agent_reasoning history hooks include_apps_instructions
    include_collaboration_mode_instructions include_environment_context include_environment_context_time
    include_permissions_instructions instructions js_repl_node_module_dirs js_repl_node_path log_dir marketplaces
    mcp_enterprise_managed_auth mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store
    mcp_optional_startup_grace_ms mcp_servers memories model model_auto_compact_token_limit
    model_auto_compact_token_limit_scope model_catalog_json model_context_window model_instructions_file
    model_post_turn_compact_threshold_percent model_provider model_providers model_reasoning_effort
    model_reasoning_summary model_verbosity notice notify openai_base_url orchestrator oss_provider otel permissions
    personality plan_mode_reasoning_effort plugins profile profiles project_doc_fallback_filenames
    project_doc_max_bytes project_root_markers projects realtime responses responses_api_metadata review_model
    rollout_trace sandbox_mode sandbox_workspace_write service_tier shell_environment_policy show_raw_agent_reasoning
    skills sqlite_home suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit
    tool_suggest tools tui web_search windows
"""
_OF_PROVIDERS = """
    auth aws base_url capabilities credential_file env_http_headers env_key env_key_instructions
    experimental_bearer_token gateway_oauth http_headers location model_catalog_url name project_id query_params
    request_max_retries requires_openai_auth stream_idle_timeout_ms stream_max_retries supports_standalone_web_search
    supports_websockets websocket_connect_timeout_ms wire_api
"""
_OF_SERVERS = """
    args auth bearer_token bearer_token_env_var command cwd default_tools_approval_mode disabled_tools enabled
    enabled_tools env env_http_headers env_vars environment_id http_headers http_headers_helper
    http_headers_helper_env_vars name oauth oauth_resource omit_tools_from required scopes startup_readiness
    startup_timeout_ms startup_timeout_sec supports_parallel_tool_calls tool_input_schema_max_bytes tool_timeout_sec
    tools url
"""
# What lies below any other table is not checked.
_NAMES = {
    "": _TOP_LEVEL.split(),
    "features.": features.NAMES,
    "mcp_servers.*.": _OF_SERVERS.split(),
    "model_providers.*.": _OF_PROVIDERS.split(),
    "sandbox_workspace_write.": ["exclude_slash_tmp", "exclude_tmpdir_env_var", "network_access", "writable_roots"],
}


def unknown(settings: JsonObject) -> str | None:
    """The dotted path of the first setting that does not exist."""
    return next(_unknown(settings, ""), None)


def _unknown(table: Json, prefix: str) -> Iterator[str]:
    for name, value in table.items() if isinstance(table, dict) else ():
        if f"{prefix}*." in _NAMES:
            yield from _unknown(value, f"{prefix}*.")
        elif name in _NAMES.get(prefix, [name]):
            yield from _unknown(value, f"{prefix}{name}.")
        else:
            yield prefix + name
