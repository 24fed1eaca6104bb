"""Every name that the real CLI knows, and how far the fake goes with it. The manual's page is made from this."""

from simulators.harness.claude.settings import flags
from simulators.harness.surface import Names

SETTINGS = Names(
    "setting",
    modelled="""
        agent allowedMcpServers alwaysThinkingEnabled apiKeyHelper autoCompactEnabled autoCompactWindow
        autoMemoryEnabled claudeMdExcludes deniedMcpServers disableAllHooks disabledMcpjsonServers effortLevel
        enabledPlugins env fallbackModel hooks model outputStyle permissions.additionalDirectories permissions.allow
        permissions.ask permissions.blockWritesOutsideWorkingDirectories permissions.defaultMode permissions.deny
        permissions.disableBypassPermissionsMode pluginConfigs skillOverrides
    """,
    no_effect="""
        $schema agentPushNotifEnabled autoScrollEnabled autoUpdatesChannel autoUploadSessions cleanupPeriodDays
        companyAnnouncements daemonColdStart defaultView desktopMcpServersListScope desktopSessionCleanupPeriodDays
        disableAgentView disableArtifact disableBundledSkills disableClaudeAiConnectors disableDeepLinkRegistration
        disableRemoteControl disableWindowsBashCommandSplit downloadsMirrorUrl emojiCompletionEnabled
        enableAllProjectMcpServers enabledMcpjsonServers feedbackDrafts feedbackSurveyRate footerLinksRegexes
        inputNeededNotifEnabled maxProseWidth minimumVersion modelPicker pluginSuggestionMarketplaces pluginTrustMessage
        prUrlTemplate preferredNotifChannel prefersReducedMotion promptSuggestionEnabled remote respectGitignore sandbox
        showClearContextOnPlanAccept showMessageTimestamps showTurnDuration skipAutoPermissionPrompt
        skipDangerousModePermissionPrompt skipWebFetchPreflight spellcheck spinnerTipsEnabled spinnerTipsOverride
        spinnerVerbs sshConfigs sshHostCommands syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled
        teammateMode terminalProgressBarEnabled terminalTitleFromRename theme timeFormat timeZone tui voice voiceEnabled
        wheelScrollAccelerationEnabled wslInheritsWindowsSettings
    """,
    not_modelled="""
        additionalMarketplaces advisorModel allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
        allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin
        allowedChannelPlugins allowedHttpHookUrls allowedMarketplaces allowedProviders appendPlugins
        askUserQuestionTimeout attribution.* attributionProject attributionProjectPolicy autoContinueAtUsageLimit=false
        autoDreamEnabled=false autoMemoryDirectory autoMode availableModels availableModelsMatch awsAuthRefresh
        awsCredentialExport bashEditDiffEnabled=false bashOutputMaxChars blockedMarketplaces channelsEnabled=false
        claudeMd crossSessionInbound customHeadersHelper defaultShell=bash deniedModels dialogExpiry disableAutoMode
        disableCommandPluginSources disableReplyCheck disableSideloadFlags disableSkillShellExecution=false
        disableWorkflows=false editorMode=normal enableArtifact=false enableWorkflows enforceAvailableModels=false
        extraKnownMarketplaces.* fastMode=false fastModePerSessionOptIn=false fileCheckpointingEnabled fileSuggestion
        forceLoginGatewayUrl forceLoginMethod forceLoginOrgUUID forceRemoteSettingsRefresh gatewayInternalNetworks
        gcpAuthRefresh httpHookAllowedEnvVars idleCompaction includeCoAuthoredBy=false includeGitInstructions=false
        inferenceIdpOidc isolatePeerMachines keybindingFlavor language lockedEffortLevel managedMcpServers
        managedSourcesBehavior maxEffortLevel modelOverrides modelPricing modelSettings otelHeadersHelper
        parentSettingsBehavior permissions.blockReadsExemptPaths permissions.blockReadsOutsideWorkingDirectories=false
        permissions.denyInsteadOfPrompting=false permissions.disableAutoMode permissions.webFetchAllowRulesSkipAsk
        permissions.workingDirectoriesAsGiven permissions.workingDirectoriesExclude plansDirectory
        pluginConfigs.*.mcpServers pluginRedirects policyHelper precomputeCompactionEnabled=false prependPlugins
        processWrapper promptCacheTtl proxyAuthHelper remoteControlAtStartup=false requiredMaximumVersion
        requiredMinimumVersion respondToBashCommands sandbox.enabled=false showThinkingSummaries=false
        skillListingBudgetFraction skillListingMaxDescChars statusLine strictKnownMarketplaces
        strictPluginOnlyCustomization subagentPromptCacheTtl subagentStatusLine switchModelsOnFlag taskOutputMaxChars
        todoFeatureEnabled ultracode=false useAutoModeDuringPlan=false verbose=false viewMode=default
        vimInsertModeRemaps workflowKeywordTriggerEnabled workflowSizeGuideline worktree
    """,
)

# The real CLI has over a thousand, mostly for its own use, so these are listed by family.
VARIABLES = Names(
    "variable",
    modelled="""
        ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_BEDROCK_BASE_URL ANTHROPIC_CUSTOM_HEADERS
        ANTHROPIC_DEFAULT_HAIKU_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL
        ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_MODEL
        ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID AWS_ACCESS_KEY_ID AWS_BEARER_TOKEN_BEDROCK
        AWS_DEFAULT_REGION AWS_REGION BASH_DEFAULT_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH CLAUDE_AUTOCOMPACT_PCT_OVERRIDE
        CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD
        CLAUDE_CODE_AUTO_COMPACT_WINDOW CLAUDE_CODE_DISABLE_AUTO_MEMORY CLAUDE_CODE_DISABLE_BACKGROUND_TASKS
        CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING
        CLAUDE_CODE_ENABLE_TASKS CLAUDE_CODE_ENABLE_TODO_TOOLS CLAUDE_CODE_ENTRYPOINT
        CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS CLAUDE_CODE_MAX_OUTPUT_TOKENS CLAUDE_CODE_MAX_RETRIES
        CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_SDK_READS_SESSION_STATE CLAUDE_CODE_STOP_HOOK_BLOCK_CAP
        CLAUDE_CODE_SUBAGENT_MODEL CLAUDE_CODE_TASK_LIST_ID CLAUDE_CODE_TMPDIR CLAUDE_CODE_USE_BEDROCK
        CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_USE_VERTEX CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE CLOUD_ML_REGION
        DISABLE_AUTO_COMPACT MAX_STRUCTURED_OUTPUT_RETRIES MAX_THINKING_TOKENS MCP_TIMEOUT MCP_TOOL_TIMEOUT
    """,
    no_effect="""
        ANTHROPIC_BEDROCK_MANTLE_BASE_URL CLAUDE_AGENT_SDK_CLIENT_APP CLAUDE_AGENT_SDK_VERSION CLAUDE_AX_*
        CLAUDE_CODE_ACCESSIBILITY CLAUDE_CODE_AUTO_CONNECT_IDE CLAUDE_CODE_DEBUG_LOG_LEVEL
        CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL CLAUDE_CODE_DISABLE_TERMINAL_TITLE CLAUDE_CODE_EXECPATH
        CLAUDE_CODE_EXECUTABLE CLAUDE_CODE_GIT_BASH_PATH CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL
        CLAUDE_CODE_MCP_STARTUP_WAIT_MS
        CLAUDE_CODE_NO_FLICKER CLAUDE_CODE_SCROLL_SPEED CLAUDE_CODE_SDK_READS_STARTUP_MARKS CLAUDE_CODE_SESSION_ID
        CLAUDE_CODE_SKIP_BEDROCK_AUTH CLAUDE_CODE_SKIP_FOUNDRY_AUTH CLAUDE_CODE_SKIP_VERTEX_AUTH CLAUDE_CODE_SSE_PORT
        CLAUDE_DEBUG CLAUDE_FORCE_DISPLAY_SURVEY CLAUDE_SECURESTORAGE_CONFIG_DIR DISABLE_AUTOUPDATER DISABLE_BUG_COMMAND
        DISABLE_COST_WARNINGS DISABLE_DOCTOR_COMMAND DISABLE_ERROR_REPORTING DISABLE_EXTRA_USAGE_COMMAND
        DISABLE_FEEDBACK_COMMAND DISABLE_GROWTHBOOK DISABLE_INSTALLATION_CHECKS DISABLE_INSTALL_GITHUB_APP_COMMAND
        DISABLE_LOGIN_COMMAND DISABLE_LOGOUT_COMMAND DISABLE_PROMPT_CACHING DISABLE_PROMPT_CACHING_* DISABLE_TELEMETRY
        DISABLE_UPDATES DISABLE_UPGRADE_COMMAND ENABLE_CLAUDEAI_MCP_SERVERS ENABLE_LOCKLESS_UPDATES
        ENABLE_PID_BASED_VERSION_LOCKING
    """,
    not_modelled="""
        ANTHROPIC_AWS_* ANTHROPIC_BEDROCK_* ANTHROPIC_BETAS ANTHROPIC_CONFIG_DIR ANTHROPIC_CUSTOM_MODEL_OPTION
        ANTHROPIC_CUSTOM_MODEL_OPTION_* ANTHROPIC_DEFAULT_* ANTHROPIC_DEFAULT_FABLE_MODEL ANTHROPIC_DEFAULT_MODEL
        ANTHROPIC_FEDERATION_RULE_ID ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_GOOGLE_CLOUD_* ANTHROPIC_IDENTITY_TOKEN
        ANTHROPIC_IDENTITY_TOKEN_FILE ANTHROPIC_ORGANIZATION_ID ANTHROPIC_PROFILE ANTHROPIC_SERVICE_ACCOUNT_ID
        ANTHROPIC_SMALL_FAST_MODEL ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION ANTHROPIC_UNIX_SOCKET ANTHROPIC_WORKSPACE_ID
        API_FORCE_IDLE_TIMEOUT API_TIMEOUT_MS BASH_DEFAULT_BACKGROUND_TIMEOUT_MS BASH_MAX_TIMEOUT_MS CLAUDE_AFK_*
        CLAUDE_AFTER_LAST_COMPACT CLAUDE_AGENTS_* CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS=0
        CLAUDE_AGENT_SDK_DISABLE_MCP_MANIFESTS=0 CLAUDE_AGENT_SDK_MCP_NO_PREFIX=0 CLAUDE_ARTIFACT_HOST_GRANT
        CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS CLAUDE_AUTO_BACKGROUND_TASKS=0 CLAUDE_BG_* CLAUDE_BRIDGE_*
        CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS CLAUDE_CHROME_* CLAUDE_CLIENT_PRESENCE_FILE CLAUDE_CODE_*
        CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR CLAUDE_CODE_API_KEY_HELPER_TTL_MS CLAUDE_CODE_AUTO_MODE_MODEL
        CLAUDE_CODE_AUTO_MODE_SERVER CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_DISABLE_1M_CONTEXT=0
        CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING=0 CLAUDE_CODE_DISABLE_ATTACHMENTS=0 CLAUDE_CODE_DISABLE_CLAUDE_MDS=0
        CLAUDE_CODE_DISABLE_CRON=0 CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=0 CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING=0
        CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=0 CLAUDE_CODE_DISABLE_THINKING=0 CLAUDE_CODE_EMIT_STOP_HOOK_EVENTS=0
        CLAUDE_CODE_EMIT_TOOL_USE_SUMMARIES=0 CLAUDE_CODE_ENABLE_TELEMETRY=0 CLAUDE_CODE_EXIT_AFTER_STOP_DELAY
        CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=0 CLAUDE_CODE_EXTRA_BODY CLAUDE_CODE_MANAGED_SETTINGS_PATH
        CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH CLAUDE_CODE_NO_MODEL_FALLBACK=0
        CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR CLAUDE_CODE_PLUGIN_CACHE_DIR CLAUDE_CODE_PLUGIN_SEED_DIR
        CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS CLAUDE_CODE_SHELL CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE=0
        CLAUDE_CODE_SKIP_PROMPT_HISTORY=0 CLAUDE_CODE_SUBAGENT_EFFORT CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=0
        CLAUDE_CODE_USE_ANTHROPIC_AWS=0 CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD=0 CLAUDE_CODE_USE_GATEWAY=0
        CLAUDE_CODE_USE_MANTLE=0 CLAUDE_CODE_USE_POWERSHELL_TOOL=0 CLAUDE_COWORK_* CLAUDE_DISABLE_ADOPT CLAUDE_ENABLE_*
        CLAUDE_GATEWAY_* CLAUDE_IMPORT_CONVERSATIONS CLAUDE_INTERNAL_* CLAUDE_JOB_DIR CLAUDE_LOCAL_OAUTH_*
        CLAUDE_MEMORY_STORES CLAUDE_PROJECT_READS_ONLY CLAUDE_PROJECT_UUID CLAUDE_PTY_* CLAUDE_RELAUNCH_SESSION_ADD_DIRS
        CLAUDE_REMOTE_* CLAUDE_RUNNER_* CLAUDE_SERVE_DRAIN_TIMEOUT_MS CLAUDE_SESSION_IDENTITY_TOKEN_FILE
        CLAUDE_SESSION_INGRESS_TOKEN_FILE CLAUDE_SLOW_FIRST_BYTE_MS CLAUDE_SNIP CLAUDE_SSH_* CLAUDE_STAGE_FILE_ROOT
        CLAUDE_STREAM_* CLAUDE_TMPDIR CLAUDE_TRUSTED_DEVICE_TOKEN CLAUDE_WORKFLOW_NAME_ONLY DISABLE_BRIEF_MODE_STOP_HOOK
        DISABLE_COMPACT=0 DISABLE_INTERLEAVED_THINKING=0 ENABLE_BETA_TRACING_DETAILED ENABLE_ENHANCED_TELEMETRY_BETA
        ENABLE_LSP_TOOL=0 ENABLE_MCP_LARGE_OUTPUT_FILES ENABLE_PROMPT_CACHING_* ENABLE_SESSION_BACKGROUNDING
        ENABLE_SESSION_PERSISTENCE ENABLE_TOOL_SEARCH MAX_MCP_OUTPUT_TOKENS MCP_CLIENT_SECRET MCP_CONNECTION_NONBLOCKING
        MCP_CONNECT_TIMEOUT_MS MCP_DISCOVERY_CACHE_* MCP_OAUTH_CALLBACK_PORT MCP_OAUTH_CLIENT_METADATA_URL
        MCP_PROTOCOL_NEGOTIATION MCP_REMOTE_SERVER_CONNECTION_BATCH_SIZE MCP_SDK_GENERATION
        MCP_SERVER_CONNECTION_BATCH_SIZE MCP_TRUNCATION_PROMPT_OVERRIDE
    """,
)

HOOK_EVENTS = Names(
    "hook event",
    modelled="""
        CwdChanged InstructionsLoaded Interrupt MessageDisplay Notification PermissionDenied PermissionRequest
        PostCompact PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact PreModelSwitch PreToolUse
        SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated
        UserPromptExpansion UserPromptSubmit WorktreeCreate
    """,
    not_modelled="""
        ConfigChange DirectoryAdded Elicitation ElicitationResult FileChanged PreSkillShellCommand TeammateIdle
        WorktreeRemove
    """,
)

HOOK_TYPES = Names(
    "hook type",
    modelled="command http mcp_tool prompt",
    not_modelled="agent",
)

HOOK_KEYS = Names(
    "hook key",
    modelled="""
        allowedEnvVars args async command continueOnBlock headers if input model onFailure prompt server timeout tool
        type url
    """,
    no_effect="statusMessage",
    not_modelled="asyncRewake=false once=false shell=bash",
)

HOOK_OUTPUTS = Names(
    "hook output",
    modelled="""
        additionalContext decision hookEventName permissionDecision permissionDecisionReason sessionTitle updatedInput
        updatedMCPToolOutput updatedToolOutput worktreePath
    """,
    not_modelled="""
        action classifierContext content displayContent initialUserMessage reloadSkills=false retry=false
        suppressOriginalPrompt=false watchPaths
    """,
)

SKILL_KEYS = Names(
    "skill key",
    modelled="""
        agent allowed-tools argument-hint arguments context description disable-model-invocation effort hooks model name
        user-invocable when_to_use
    """,
    no_effect="license metadata version",
    not_modelled="background=false disallowed-tools paths shell=bash",
)

AGENT_KEYS = Names(
    "agent key",
    modelled="""
        description disallowedTools effort hooks isolation maxTurns mcpServers memory model name permissionMode prompt
        skills tools
    """,
    no_effect="color",
    not_modelled="""
        autoCompactWindow background=false criticalSystemReminder_EXPERIMENTAL initialPrompt observer observerMessage
        omitClaudeMd=false
    """,
)

PLUGIN_KEYS = Names(
    "plugin key",
    modelled="agents commands hooks mcpServers name outputStyles skills userConfig version",
    no_effect="$schema author description displayName homepage icon keywords license metadata repository",
    not_modelled="""
        channels defaultEnabled=true dependencies experimental lspServers monitors settings themes
        userConfig.*.sensitive=false workflows
    """,
)

TOOL_ARGUMENTS = Names(
    "tool argument",
    modelled="""
        Agent.description Agent.isolation Agent.model Agent.prompt Agent.run_in_background Agent.subagent_type
        AskUserQuestion Bash.command Bash.description Bash.run_in_background Bash.timeout Edit.file_path Edit.new_string
        Edit.old_string Edit.replace_all EnterPlanMode Glob.path Glob.pattern Grep.-A Grep.-B Grep.-C Grep.-i Grep.-n
        Grep.-o Grep.context Grep.glob Grep.head_limit Grep.multiline Grep.offset Grep.output_mode Grep.path
        Grep.pattern Grep.type Read.allow_large Read.file_path Read.limit Read.offset Skill TaskCreate TaskGet TaskList
        TaskStop TaskUpdate TodoWrite ToolSearch Write.content Write.file_path
    """,
    no_effect="Bash.dangerouslyDisableSandbox",
    not_modelled="""
        Agent.effort Agent.mode Agent.name Agent.team_name ExitPlanMode.allowedPrompts Bash.allowed_domains Read.pages
        Artifact CronCreate CronDelete CronList EnterWorktree ExitWorktree ListMcpResources Monitor NotebookEdit
        OfferChromeSetup Projects ProposeGoal ProposeSkills PushNotification ReadMcpResource ReadMcpResourceDir
        RefreshMcpTools RemoteTrigger ReportFindings ScheduleWakeup WebFetch WebSearch Workflow
    """,
)


def _flags(support: str) -> str:
    spellings = " ".join(flag.spelling for flag in flags.FLAGS if flag.support == support)
    return " ".join(word for word in spellings.split() if word[0] == "-")


FLAGS = Names("flag", modelled=_flags("modelled"), no_effect=_flags("ignored"), not_modelled=_flags("unsupported"))

SUBCOMMANDS = Names(
    "subcommand",
    modelled="""
        auth.status mcp.add mcp.add-json mcp.get mcp.list mcp.remove mcp.serve plugin.disable plugin.enable
        plugin.install plugin.list plugin.marketplace plugin.uninstall plugin.update plugin.validate
    """,
    not_modelled=f"""
        {" ".join(flags.OTHER_COMMANDS)} auth.login auth.logout mcp.add-from-claude-desktop mcp.login mcp.logout
        mcp.reset-project-choices plugin.autoremove plugin.configure plugin.details plugin.eval plugin.init plugin.new
        plugin.prune plugin.restore-set-aside plugin.tag plugin.test
    """,
)

SLASH_COMMANDS = Names(
    "slash command",
    modelled="/clear /compact /context /cost /model /rename /stats /usage",
    not_modelled="""
        /agents /autocompact /batch /code-review /color /config /debug /doctor /effort /fast /focus /goal /init /loop
        /mcp /output-style /reload-plugins /reload-skills /review /run /security-review /simplify /verify
    """,
)

CONTROL_REQUESTS = Names(
    "control request",
    modelled="""
        apply_flag_settings can_use_tool cancel_async_message end_session get_context_usage get_settings get_usage
        hook_callback initialize interrupt list_models mcp_message mcp_reconnect mcp_set_servers mcp_status mcp_toggle
        reload_skills rename_session rewind_files seed_read_state set_model set_permission_mode stop_task
    """,
    not_modelled="""
        background_tasks elicitation file_suggestions get_binary_version get_hooks_listing get_session_cost
        get_task_output list_permission_rules mcp_call mcp_read_resource read_file register_repo_root
        reload_output_styles reload_plugins request_user_dialog set_color set_has_subscribers set_max_thinking_tokens
        update_settings
    """,
)

INITIALIZE_FIELDS = Names(
    "initialize field",
    modelled="""
        additionalDirectories agents appendSystemPrompt disallowedTools forwardSubagentText hooks jsonSchema mcpServers
        plugins sdkMcpServerConfigs sdkMcpServers settings systemPrompt title
    """,
    no_effect="""
        excludeDynamicSections perTaskStopAffordance sdkMcpServerManifests sdkMcpServerManifestsOrigin
        supportedDialogKinds systemPromptSnapshot
    """,
    not_modelled="""
        agentProgressSummaries=false askWhenAutoModeCannotCheck=false managedSettings planModeInstructions
        promptSuggestions=false skills toolAliases
    """,
)

SURFACE = (
    *(SETTINGS, VARIABLES, FLAGS, SUBCOMMANDS, SLASH_COMMANDS, HOOK_EVENTS, HOOK_TYPES, HOOK_KEYS, HOOK_OUTPUTS),
    *(SKILL_KEYS, AGENT_KEYS, PLUGIN_KEYS, TOOL_ARGUMENTS, CONTROL_REQUESTS, INITIALIZE_FIELDS),
)
