"""The settings as they are once `schema.py` has checked them. Import it for typing only: it takes a while."""

from typing import Literal, TypedDict

from simulators.conversation import Json

ApprovalPolicy = Literal["untrusted", "on-request", "never"]
SandboxMode = Literal["read-only", "workspace-write", "danger-full-access"]
Reviewer = Literal["user", "auto_review", "guardian_subagent"]
ToolApproval = Literal["auto", "prompt", "writes", "approve"]


class ProviderSettings(TypedDict, total=False):
    base_url: str
    env_key: str
    experimental_bearer_token: str
    requires_openai_auth: bool
    request_max_retries: int
    stream_max_retries: int
    http_headers: dict[str, str]
    env_http_headers: dict[str, str]


class McpToolSettings(TypedDict, total=False):
    approval_mode: ToolApproval


class McpServerSettings(TypedDict, total=False):
    command: str
    args: list[str]
    cwd: str
    env: dict[str, str]
    env_vars: list[Json]
    url: str
    bearer_token_env_var: str
    http_headers: dict[str, str]
    env_http_headers: dict[str, str]
    enabled: bool
    required: bool
    enabled_tools: list[str]
    disabled_tools: list[str]
    startup_timeout_sec: float
    tool_timeout_sec: float
    default_tools_approval_mode: ToolApproval
    tools: dict[str, McpToolSettings]


class WorkspaceWrite(TypedDict, total=False):
    writable_roots: list[str]
    network_access: bool
    exclude_slash_tmp: bool
    exclude_tmpdir_env_var: bool


class ShellEnvironment(TypedDict, total=False):
    inherit: Literal["core", "all", "none"]
    ignore_default_excludes: bool
    exclude: list[str]
    include_only: list[str]
    set: dict[str, str]


class Settings(TypedDict, total=False):
    model: str
    model_provider: str
    model_providers: dict[str, ProviderSettings]
    openai_base_url: str
    service_tier: str
    model_reasoning_effort: str
    model_reasoning_summary: str
    model_verbosity: str
    model_context_window: int
    model_auto_compact_token_limit: int
    model_instructions_file: str
    instructions: str
    developer_instructions: str
    personality: str
    project_doc_max_bytes: int
    project_doc_fallback_filenames: list[str]
    approval_policy: ApprovalPolicy | Literal["on-failure", "granular"]
    approvals_reviewer: Reviewer
    sandbox_mode: SandboxMode
    sandbox_workspace_write: WorkspaceWrite
    shell_environment_policy: ShellEnvironment
    mcp_servers: dict[str, McpServerSettings]
    notify: list[str]
    hide_agent_reasoning: bool
    profile: str
    review_model: str
    tool_output_token_limit: int
