"""The settings, variables and hook fields that the real CLI knows. `surface.py` has the other kinds of name."""

from simulators.harness.surface import Names

SETTINGS = Names(
    "setting",
    modelled="""
        approval_policy approvals_reviewer developer_instructions hide_agent_reasoning hooks instructions marketplaces
        model model_auto_compact_token_limit model_context_window model_instructions_file model_provider
        model_reasoning_effort model_reasoning_summary model_verbosity notify openai_base_url plugins.*.enabled profile
        profiles project_doc_fallback_filenames project_doc_max_bytes projects.*.trust_level review_model sandbox_mode
        service_tier skills.config skills.include_instructions suppress_unstable_features_warning
        disable_paste_burst tool_output_token_limit tools.update_plan.enabled
        sandbox_workspace_write.exclude_slash_tmp sandbox_workspace_write.exclude_tmpdir_env_var
        sandbox_workspace_write.network_access sandbox_workspace_write.writable_roots
        shell_environment_policy.exclude shell_environment_policy.ignore_default_excludes
        shell_environment_policy.include_only shell_environment_policy.inherit shell_environment_policy.set
        model_providers.*.base_url model_providers.*.env_http_headers model_providers.*.env_key
        model_providers.*.experimental_bearer_token model_providers.*.http_headers
        model_providers.*.request_max_retries model_providers.*.requires_openai_auth
        model_providers.*.stream_max_retries model_providers.*.wire_api
        mcp_servers.*.args mcp_servers.*.bearer_token_env_var mcp_servers.*.command mcp_servers.*.cwd
        mcp_servers.*.default_tools_approval_mode mcp_servers.*.disabled_tools mcp_servers.*.enabled
        mcp_servers.*.enabled_tools mcp_servers.*.env mcp_servers.*.env_http_headers mcp_servers.*.env_vars
        mcp_servers.*.http_headers mcp_servers.*.required mcp_servers.*.startup_timeout_sec
        mcp_servers.*.tool_timeout_sec mcp_servers.*.tools mcp_servers.*.url
    """,
    no_effect="""
        analytics.enabled apps_mcp_product_sku audio check_for_update_on_startup cloud daybreak desktop
        experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
        experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url experimental_realtime_ws_model
        experimental_realtime_ws_startup_context experimental_use_unified_exec_tool feedback.enabled file_opener
        ghost_snapshot history.max_bytes history.persistence include_apps_instructions js_repl_node_module_dirs
        js_repl_node_path log_dir mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store notice
        oss_provider personality realtime skills.bundled.enabled sqlite_home tool_suggest tools.web_search tui windows
        mcp_servers.*.name model_providers.*.env_key_instructions model_providers.*.name
        model_providers.*.websocket_connect_timeout_ms
    """,
    not_modelled="""
        agents allow_login_shell=true allow_symlinked_codex_home apps auto_review background_terminal_max_timeout
        browser_use chatgpt_base_url cli_auth_credentials_store=file code_mode compact_prompt computer_use
        default_permissions experimental_compact_prompt_file experimental_thread_store
        experimental_thread_store_endpoint forced_chatgpt_workspace_id forced_login_method=api goals
        include_collaboration_mode_instructions=true include_environment_context=true
        include_environment_context_time include_permissions_instructions=true mcp_enterprise_managed_auth
        mcp_optional_startup_grace_ms memories model_auto_compact_token_limit_scope model_catalog_json
        model_post_turn_compact_threshold_percent orchestrator otel permissions plan_mode_reasoning_effort
        plugins.*.mcp_servers project_root_markers responses responses_api_metadata rollout_trace
        shell_environment_policy.experimental_use_profile=false shell_environment_policy.filters
        show_raw_agent_reasoning=false skills.max_context_tokens thread_unload_delay_secs
        tools.experimental_request_user_input web_search=disabled
        model_providers.*.auth model_providers.*.aws model_providers.*.capabilities model_providers.*.credential_file
        model_providers.*.gateway_oauth model_providers.*.location model_providers.*.model_catalog_url
        model_providers.*.project_id model_providers.*.query_params model_providers.*.stream_idle_timeout_ms
        model_providers.*.supports_standalone_web_search=false model_providers.*.supports_websockets=false
        mcp_servers.*.auth mcp_servers.*.bearer_token mcp_servers.*.environment_id mcp_servers.*.http_headers_helper
        mcp_servers.*.http_headers_helper_env_vars mcp_servers.*.oauth mcp_servers.*.oauth_resource
        mcp_servers.*.omit_tools_from mcp_servers.*.scopes mcp_servers.*.startup_readiness
        mcp_servers.*.startup_timeout_ms mcp_servers.*.supports_parallel_tool_calls=false
        mcp_servers.*.tool_input_schema_max_bytes
    """,
)
# The keys of tables that `SETTINGS` lists whole.
MEMBERS = {
    "audio": "microphone microphone_channel speaker",
    "cloud": "skills",
    "ghost_snapshot": "disable_warnings ignore_large_untracked_dirs ignore_large_untracked_files",
    "notice": """
        external_config_migration_prompts fast_default_opt_out hide_full_access_warning hide_gov_cloud_guidance
        hide_gpt-5.1-codex-max_migration_prompt hide_gpt5_1_migration_prompt hide_rate_limit_model_nudge
        hide_world_writable_warning model_migrations
    """,
    "otel": """
        environment exporter headers_helper headers_helper_refresh_interval_ms log_agent_responses
        log_guardian_assessments log_sse_deltas log_user_prompt metrics_exporter span_attributes tool_result
        trace_exporter tracestate
    """,
    "realtime": "transport type version",
    "tool_suggest": "disabled_tools discoverables",
    "windows": "allow_mxc sandbox",
}
VARIABLES = Names(
    "variable",
    modelled="CODEX_API_KEY CODEX_HOME CODEX_INTERNAL_ORIGINATOR_OVERRIDE OPENAI_BASE_URL",
    no_effect="""
        CODEX_CI CODEX_MANAGED_BY_BUN CODEX_MANAGED_BY_NPM CODEX_MANAGED_BY_PNPM CODEX_MANAGED_PACKAGE_ROOT
        CODEX_NON_INTERACTIVE CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_SESSION_ID
        CODEX_SQLITE_HOME CODEX_THREAD_ID CODEX_TOOL_CALL_ID CODEX_TUI_DISABLE_KEYBOARD_ENHANCEMENT CODEX_VERSION
        OPENAI_API_KEY
    """,
    not_modelled="""
        CODEX_ACCESS_TOKEN CODEX_CA_CERTIFICATE CODEX_EXEC_SERVER_URL CODEX_MCP_PROTOCOL_VERSION CODEX_OSS_BASE_URL
        CODEX_OSS_PORT CODEX_ROLLOUT_TRACE_ROOT CODEX_TUI_RECORD_SESSION CODEX_TUI_SESSION_LOG_PATH
    """,
)
HOOK_TYPES = Names("hook type", modelled="agent command prompt", not_modelled="mcp_tool")
HOOK_KEYS = Names(
    "hook key",
    modelled="command statusMessage timeout type",
    no_effect="commandWindows",
    not_modelled="additionalContextLimit async=false input onFailure server tool",
)
TOOL_ARGUMENTS = Names(
    "tool argument",
    modelled="""
        exec_command.cmd exec_command.justification exec_command.login exec_command.max_output_tokens
        exec_command.prefix_rule exec_command.sandbox_permissions exec_command.shell exec_command.tty
        exec_command.workdir exec_command.yield_time_ms request_user_input.questions spawn_agent.agent_type
        spawn_agent.fork_context spawn_agent.fork_turns spawn_agent.message spawn_agent.task_name
        update_plan.explanation update_plan.plan view_image.path wait_agent.targets write_stdin.chars
        write_stdin.max_output_tokens write_stdin.session_id write_stdin.yield_time_ms
    """,
    no_effect="wait_agent.timeout_ms",
    not_modelled="""
        exec_command.additional_permissions spawn_agent.items spawn_agent.model
        spawn_agent.reasoning_effort spawn_agent.service_tier view_image.detail
    """,
)
