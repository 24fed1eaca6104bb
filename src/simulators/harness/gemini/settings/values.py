"""The settings that the fake acts on, with their defaults. A value of the wrong type counts as absent."""

from simulators.conversation import JsonObject
from simulators.harness.formats.lenient import at, entries, mapping, typed


class Settings:
    def __init__(self, document: JsonObject) -> None:
        self.document = document
        self.auth_type = typed(document, "security", "auth", "selectedType", default="")
        self.enforced_auth_type = typed(document, "security", "auth", "enforcedType", default="")
        self.uses_external_auth = typed(document, "security", "auth", "useExternal", default=False)
        self.disables_always_allow = typed(document, "security", "disableAlwaysAllow", default=False)
        self.disables_yolo = typed(document, "security", "disableYoloMode", default=False)
        self.redaction = mapping(document, "security", "environmentVariableRedaction")
        self.approval_mode = typed(document, "general", "defaultApprovalMode", default="")
        self.max_attempts = typed(document, "general", "maxAttempts", default=10)
        self.offers_plan_mode = typed(document, "general", "plan", "enabled", default=True)
        self.plans_with_pro = typed(document, "general", "plan", "modelRouting", default=True)
        self.narrates_topics = typed(document, "general", "topicUpdateNarration", default=True)
        self.keeps_checkpoints = typed(document, "general", "checkpointing", "enabled", default=False)
        self.keeps_todos = typed(document, "useWriteTodos", default=True)
        self.has_skills = typed(document, "skills", "enabled", default=True)
        self.disabled_skills = entries(document, "skills", "disabled")
        self.agent_overrides = mapping(document, "agents", "overrides")
        self.policy_paths = entries(document, "policyPaths")
        self.admin_policy_paths = entries(document, "adminPolicyPaths")
        self.model = typed(document, "model", "name", default="")
        self.compression_threshold = typed(document, "model", "compressionThreshold", default=0.5)
        self.max_session_turns = typed(document, "model", "maxSessionTurns", default=-1)
        self.include_directories = entries(document, "context", "includeDirectories")
        self.memory_file_names = entries(document, "context", "fileName")
        self.respects_git_ignore = typed(document, "context", "fileFiltering", "respectGitIgnore", default=True)
        self.respects_gemini_ignore = typed(document, "context", "fileFiltering", "respectGeminiIgnore", default=True)
        self.allowed_tools = entries(document, "tools", "allowed")
        self.excluded_tools = entries(document, "tools", "exclude")
        self.tools_to_confirm = entries(document, "tools", "confirmationRequired")
        self.longest_tool_output = typed(document, "tools", "truncateToolOutputThreshold", default=40_000)
        self.shell_patience_seconds = typed(document, "tools", "shell", "inactivityTimeout", default=300.0)
        self.allowed_servers = entries(document, "mcp", "allowed")
        self.excluded_servers = entries(document, "mcp", "excluded")
        self.allows_servers_unattended = typed(document, "mcp", "autoAllowInHeadless", default=False)
        self.runs_hooks = typed(document, "hooksConfig", "enabled", default=True)
        self.disabled_hooks = entries(document, "hooksConfig", "disabled")
        self.output_format = typed(document, "output", "format", default="")
        self.has_worktrees = typed(document, "experimental", "worktrees", default=False)
        self.hooks = mapping(document, "hooks")
        self.servers = mapping(document, "mcpServers")
        self.core_tools = entries(document, "tools", "core") if "core" in mapping(document, "tools") else None
        """When set, the only tools that may be used."""
        disabled = at(document, "model", "disableLoopDetection")
        self.disables_loop_detection = disabled if isinstance(disabled, bool) else None
