"""Every name that the real CLI knows, and how far the fake goes with it. The manual's page is made from this."""

from simulators.harness.gemini.settings import flags
from simulators.harness.surface import Names

# The real CLI takes `admin` only from Google's servers, and never from a file.
SETTINGS = Names(
    "setting",
    modelled="""
        adminPolicyPaths agents.overrides.*.enabled context.fileFiltering.respectGeminiIgnore
        context.fileFiltering.respectGitIgnore context.fileName context.includeDirectories experimental.worktrees
        general.checkpointing.enabled general.defaultApprovalMode general.maxAttempts general.plan.enabled
        general.plan.modelRouting general.topicUpdateNarration hooks hooksConfig.disabled hooksConfig.enabled
        mcp.allowed mcp.autoAllowInHeadless mcp.excluded mcpServers.*.args mcpServers.*.command mcpServers.*.cwd
        mcpServers.*.env mcpServers.*.excludeTools mcpServers.*.headers mcpServers.*.httpUrl mcpServers.*.includeTools
        mcpServers.*.timeout mcpServers.*.trust mcpServers.*.type mcpServers.*.url model.compressionThreshold
        model.disableLoopDetection model.maxSessionTurns model.name output.format policyPaths security.auth.enforcedType
        security.auth.selectedType security.auth.useExternal security.disableAlwaysAllow security.disableYoloMode
        security.environmentVariableRedaction security.folderTrust.enabled skills.disabled skills.enabled tools.allowed
        tools.confirmationRequired tools.core tools.exclude tools.shell.inactivityTimeout
        tools.truncateToolOutputThreshold useWriteTodos
    """,
    no_effect="""
        $schema admin advanced.autoConfigureMemory advanced.bugCommand advanced.dnsResolutionOrder agents.browser
        billing.overageStrategy context.fileFiltering.enableFileWatcher context.fileFiltering.enableFuzzySearch
        experimental.extensionRegistry experimental.extensionRegistryURI experimental.gemma experimental.useOSC52Copy
        experimental.useOSC52Paste experimental.voice experimental.voiceMode extensions.workspacesWithMigrationNudge
        general.debugKeystrokeLogging general.devtools general.enableAutoUpdate general.enableAutoUpdateNotification
        general.logRagSnippets general.notificationMethod general.openEditorInNewWindow general.preferredEditor
        general.sessionRetention.enabled general.sessionRetention.maxAge general.sessionRetention.minRetention
        hooksConfig.notifications ide.hasSeenNudge mcpServers.*.description mcpServers.*.extension privacy telemetry
        tools.sandboxAllowedPaths tools.sandboxNetworkAccess tools.shell.showColor ui
    """,
    not_modelled="""
        advanced.excludedEnvVars advanced.ignoreLocalEnv=false agents.overrides.browser_agent.enabled=false
        agents.overrides.*.mcpServers agents.overrides.*.modelConfig agents.overrides.*.runConfig
        agents.overrides.*.tools billing.vertexAi context.discoveryMaxDirs=200
        context.fileFiltering.customIgnoreFilePaths context.fileFiltering.enableRecursiveFileSearch=true
        context.importFormat=tree context.includeDirectoryTree=false context.loadMemoryFromIncludeDirectories=false
        context.memoryBoundaryMarkers contextManagement experimental.adk experimental.autoMemory=false
        experimental.contextManagement=false experimental.directWebFetch=false
        experimental.dynamicModelConfiguration=false experimental.enableAgents=true experimental.extensionConfig=true
        experimental.extensionManagement=true experimental.extensionReloading=false experimental.gemmaModelRouter
        experimental.generalistProfile=false experimental.modelSteering=false experimental.powerUserProfile=false
        experimental.stressTestProfile=false experimental.taskTracker=false experimental.topicUpdateNarration=true
        extensions.disabled general.enableNotifications=false general.plan.directory general.retryFetchErrors=true
        general.sessionRetention.maxCount general.vimMode=false ide.enabled=false mcp.serverCommand
        mcpServers.*.authProviderType mcpServers.*.oauth mcpServers.*.targetAudience mcpServers.*.targetServiceAccount
        mcpServers.*.tcp model.requestTimeoutMs model.skipNextSpeakerCheck=true model.summarizeToolOutput modelConfigs
        security.allowedExtensions security.autoAddToPolicyByDefault=false security.blockGitExtensions=false
        security.enableConseca=false security.enablePermanentToolApproval=false security.toolSandboxing=false
        telemetry.enabled=false tools.callCommand tools.disableLLMCorrection=true tools.discoveryCommand
        tools.sandbox=false tools.shell.backgroundCompletionBehavior=silent tools.shell.enableInteractiveShell=false
        tools.shell.enableShellOutputEfficiency=true tools.shell.pager=cat tools.useRipgrep=false
    """,
)

VARIABLES = Names(
    "variable",
    modelled="""
        GEMINI_API_KEY GEMINI_API_KEY_AUTH_MECHANISM GEMINI_CLI_CUSTOM_HEADERS GEMINI_CLI_HOME
        GEMINI_CLI_SYSTEM_DEFAULTS_PATH GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_TRUSTED_FOLDERS_PATH
        GEMINI_CLI_TRUST_WORKSPACE GEMINI_MODEL GEMINI_SYSTEM_MD GITHUB_SHA GOOGLE_API_KEY GOOGLE_CLOUD_LOCATION
        GOOGLE_CLOUD_PROJECT GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_API_VERSION GOOGLE_GENAI_USE_VERTEXAI
        GOOGLE_VERTEX_BASE_URL SURFACE
    """,
    # Many of these only matter together with one that is not modelled: telemetry, a sandbox, Google's sign-in.
    no_effect="""
        CLI_TITLE CODE_ASSIST_API_VERSION DEBUG GEMINI_CLI_IDE_AUTH_TOKEN GEMINI_CLI_IDE_PID GEMINI_CLI_IDE_SERVER_PORT
        GEMINI_CLI_IDE_SERVER_STDIO_ARGS GEMINI_CLI_IDE_SERVER_STDIO_COMMAND GEMINI_CLI_EXTENSION_REGISTRY_URI
        GEMINI_CLI_NO_RELAUNCH GEMINI_CLI_TEST_VAR GEMINI_CLI_WORKTREE_HANDLED GEMINI_EVENT_LOOP_MONITOR_ENABLED
        GEMINI_MEMORY_MONITOR_INTERVAL GEMINI_SANDBOX_IMAGE GEMINI_SANDBOX_PROXY_COMMAND GEMINI_STRICT_TELEMETRY_LIMITS
        GEMINI_TELEMETRY_LOG_PROMPTS GEMINI_TELEMETRY_OTLP_ENDPOINT GEMINI_TELEMETRY_OTLP_HEADERS
        GEMINI_TELEMETRY_OTLP_PROTOCOL GEMINI_TELEMETRY_OUTFILE GEMINI_TELEMETRY_TARGET GEMINI_TELEMETRY_TRACES_ENABLED
        GEMINI_TELEMETRY_USE_CLI_AUTH GEMINI_TELEMETRY_USE_COLLECTOR GOOGLE_APPLICATION_CREDENTIALS
        GOOGLE_CLOUD_ACCESS_TOKEN GOOGLE_CLOUD_PROJECT_ID GOOGLE_CLOUD_QUOTA_PROJECT GOOGLE_CLOUD_WORKSTATIONS NO_COLOR
        GEMINI_FORCE_ENCRYPTED_FILE_STORAGE GEMINI_FORCE_FILE_STORAGE OTLP_GOOGLE_CLOUD_PROJECT SEATBELT_PROFILE
    """,
    not_modelled="""
        CODE_ASSIST_ENDPOINT GEMINI_API_HEADERS_TIMEOUT_MS GEMINI_CLI_ACTIVITY_LOG_TARGET GEMINI_CLI_AUTH_OVERRIDE
        GEMINI_CLI_EXP_AGENT=false GEMINI_CLI_IDE_WORKSPACE_PATH GEMINI_CLI_INTEGRATION_TEST=false GEMINI_CLI_SURFACE
        GEMINI_CLI_USE_COMPUTE_ADC=false GEMINI_CONTEXT_CALIBRATE_TOKEN_CALCULATIONS GEMINI_CONTEXT_TRACE_DIR
        GEMINI_DEBUG_LOG_FILE GEMINI_EXP GEMINI_PTY_INFO GEMINI_RESTRICTED_MODE=false GEMINI_SANDBOX=false
        GEMINI_TELEMETRY_ENABLED=false GEMINI_WRITE_SYSTEM_MD=false GOOGLE_GENAI_USE_GCA=false
        GEMINI_CLI_IN_SHELL GEMINI_CLI_NESTED_SESSION GEMINI_DEFAULT_AUTH_TYPE=gemini-api-key
    """,
)


def _flags(support: str) -> str:
    return " ".join(flag.name for flag in flags.FLAGS if flag.support == support)


FLAGS = Names("flag", modelled=_flags("modelled"), no_effect=_flags("ignored"), not_modelled=_flags("unsupported"))

SUBCOMMANDS = Names(
    "subcommand",
    modelled="""
        extensions.disable extensions.enable extensions.install extensions.link extensions.list extensions.uninstall
        extensions.update extensions.validate mcp.add mcp.list mcp.remove skills.disable skills.enable skills.install
        skills.link skills.list skills.uninstall
    """,
    not_modelled="extensions.config extensions.new gemma hooks mcp.disable mcp.enable models",
)

# In the terminal. ACP has a few of its own, and a headless run has none.
SLASH_COMMANDS = Names(
    "slash command",
    modelled="/clear /compact /compress /exit /new /quit /summarize",
    not_modelled="""
        /? /about /agents /auth /bashes /bug /chat /commands /copy /dir /directory /docs /editor /extensions /help
        /hooks /ide /init /mcp /memory /model /permissions /plan /policies /privacy /restore /resume /rewind /settings
        /setup-github /shells /skills /stats /tasks /terminal-setup /theme /tools /upgrade /vim
    """,
)

HOOK_EVENTS = Names(
    "hook event",
    modelled="""
        AfterAgent AfterModel AfterTool BeforeAgent BeforeModel BeforeTool BeforeToolSelection Notification PreCompress
        SessionEnd SessionStart
    """,
)
HOOK_TYPES = Names("hook type", modelled="command", not_modelled="plugin runtime")
HOOK_KEYS = Names(
    "hook key", modelled="command env hooks matcher name sequential timeout type", no_effect="description"
)
HOOK_OUTPUTS = Names(
    "hook output",
    modelled="""
        additionalContext clearContext continue decision llm_request llm_response reason stopReason suppressOutput
        systemMessage tailToolCallRequest toolConfig tool_input
    """,
    no_effect="hookEventName",
)

SKILL_KEYS = Names("skill key", modelled="description name")

AGENT_KEYS = Names(
    "agent key",
    modelled="description max_turns model name tools",
    no_effect="display_name",
    not_modelled="agent_card_json agent_card_url auth kind=local mcp_servers temperature timeout_mins",
)

EXTENSION_KEYS = Names(
    "extension key",
    modelled="contextFileName excludeTools mcpServers name settings version",
    no_effect="description migratedTo themes",
    not_modelled="plan",
)

POLICY_KEYS = Names(
    "policy key",
    modelled="""
        rule.allowCommandSubstitution rule.allowRedirection rule.allow_command_substitution rule.allow_redirection
        rule.argsPattern rule.commandPrefix rule.commandRegex rule.decision rule.denyMessage rule.deny_message
        rule.interactive rule.mcpName rule.modes rule.priority rule.subagent rule.toolAnnotations rule.toolName
    """,
    not_modelled="safety_checker",
)

TOOLS = Names(
    "tool",
    modelled="""
        activate_skill ask_user complete_task enter_plan_mode exit_plan_mode glob grep_search invoke_agent
        list_directory read_file replace run_shell_command update_topic write_file write_todos
    """,
    not_modelled="""
        get_internal_docs google_web_search list_background_processes list_mcp_resources
        read_background_output read_many_files read_mcp_resource tracker_add_dependency tracker_create_task
        tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize web_fetch
    """,
)

# The real grep_search takes those that are not modelled only where ripgrep is installed.
TOOL_ARGUMENTS = Names(
    "tool argument",
    modelled="""
        *.wait_for_previous activate_skill.name ask_user.questions complete_task.result enter_plan_mode.reason
        exit_plan_mode.plan_filename glob.case_sensitive
        glob.dir_path glob.pattern glob.respect_gemini_ignore glob.respect_git_ignore grep_search.dir_path
        grep_search.exclude_pattern grep_search.include_pattern grep_search.max_matches_per_file grep_search.names_only
        grep_search.pattern grep_search.total_max_matches invoke_agent.agent_name invoke_agent.prompt
        list_directory.dir_path list_directory.file_filtering_options list_directory.ignore read_file.end_line
        read_file.file_path read_file.start_line replace.allow_multiple replace.file_path replace.new_string
        replace.old_string run_shell_command.command run_shell_command.delay_ms run_shell_command.dir_path
        run_shell_command.is_background update_topic.strategic_intent update_topic.summary update_topic.title
        write_file.content write_file.file_path write_todos.todos
    """,
    no_effect="replace.instruction run_shell_command.description",
    not_modelled="""
        grep_search.after grep_search.before grep_search.case_sensitive=false grep_search.context
        grep_search.fixed_strings=false grep_search.no_ignore=false run_shell_command.additional_permissions
    """,
)

# The real CLI has no other method, and the fake refuses the others in the same words.
ACP_METHODS = Names(
    "ACP method",
    modelled="""
        authenticate initialize session/cancel session/load session/new session/prompt session/set_mode
        session/set_model
    """,
)

SURFACE = (
    *(SETTINGS, VARIABLES, FLAGS, SUBCOMMANDS, SLASH_COMMANDS, HOOK_EVENTS, HOOK_TYPES, HOOK_KEYS, HOOK_OUTPUTS),
    *(SKILL_KEYS, AGENT_KEYS, EXTENSION_KEYS, POLICY_KEYS, TOOLS, TOOL_ARGUMENTS, ACP_METHODS),
)
