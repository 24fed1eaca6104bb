"""Every name that the real CLI knows, and how far the fake goes with it. A run of `exec` never imports this."""

from collections.abc import Iterable, Iterator

from simulators.harness.codex.settings import features, flags, known_names, skills
from simulators.harness.surface import Names

HOOK_EVENTS = Names(
    "hook event",
    modelled="""
        Interrupt PermissionRequest PostCompact PostModelRequest PostToolUse PreCompact PreModelRequest PreToolUse
        SessionEnd SessionStart Stop SubagentStart SubagentStop UserPromptSubmit
    """,
)
METHODS = Names(
    "app-server method",
    modelled="""
        account/login/cancel account/login/start account/logout account/rateLimits/read account/read
        collaborationMode/list command/exec command/exec/terminate command/exec/write config/batchWrite
        config/mcpServer/reload config/read config/value/write configRequirements/read experimentalFeature/list
        hooks/list initialize mcpServerStatus/list model/list permissionProfile/list review/start skills/config/write
        skills/extraRoots/set skills/list thread/archive thread/backgroundTerminals/clean
        thread/backgroundTerminals/list thread/backgroundTerminals/terminate thread/compact/start thread/delete
        thread/fork thread/goal/clear thread/goal/get thread/goal/set thread/items/list thread/list thread/loaded/list
        thread/name/set thread/read thread/resume thread/revert thread/sample thread/settings/update thread/start
        thread/turns/list thread/unarchive thread/unsubscribe turn/interrupt turn/start turn/steer
    """,
    not_modelled="""
        account/bedrock/checkGovCloudRequirements account/bedrock/discover account/bedrock/setup
        account/gatewayOAuth/cancel account/gatewayOAuth/login account/gatewayOAuth/read account/gcp/setup
        account/rateLimitResetCredit/consume account/securitySetup/read account/sendAddCreditsNudgeEmail
        account/usage/read account/voiceSettings/read account/voiceSettings/write account/workspaceMessages/read
        accountSession/list accountSession/switch app/installed app/list app/read command/exec/resize environment/add
        environment/info environment/status experimentalFeature/enablement/set externalAgentConfig/detect
        externalAgentConfig/import externalAgentConfig/import/readHistories externalAgentConfig/import/recordHistory
        feedback/save feedback/upload fs/copy fs/createDirectory fs/createUniqueDirectory fs/getMetadata
        fs/readDirectory fs/readFile fs/remove fs/unwatch fs/watch fs/writeFile fuzzyFileSearch
        fuzzyFileSearch/sessionStart fuzzyFileSearch/sessionStop fuzzyFileSearch/sessionUpdate marketplace/add
        marketplace/remove marketplace/upgrade mcpServer/event/stream/start mcpServer/event/stream/stop
        mcpServer/oauth/login mcpServer/resource/read mcpServer/tool/call memory/reset memory/status
        mock/experimentalMethod modelProvider/capabilities/read modelProvider/config/write modelProvider/default/set
        modelProvider/list plugin/install plugin/installed plugin/list plugin/read plugin/reconcile plugin/search
        plugin/share/checkout plugin/share/delete plugin/share/list plugin/share/save plugin/share/updateTargets
        plugin/skill/read plugin/uninstall process/kill process/resizePty process/spawn process/writeStdin
        project/create project/delete project/import project/list project/move project/read project/update
        remoteControl/client/list remoteControl/client/revoke remoteControl/disable remoteControl/enable
        remoteControl/pairing/start remoteControl/pairing/status remoteControl/status/read rollout/compress
        server/diagnostics thread/approveGuardianDeniedAction thread/attachment/add thread/attachment/list
        thread/attachment/remove thread/attachmentOwner/list thread/decrement_elicitation thread/environment/attach
        thread/guardianReview thread/increment_elicitation thread/inject_items thread/items/read thread/memory/read
        thread/memoryMode/set thread/metadata/list thread/metadata/update thread/prediction/request
        thread/prepareApprovedPlan thread/queue/add thread/queue/delete thread/queue/list thread/queue/reorder
        thread/queue/start thread/queue/update thread/readState/update thread/realtime/appendAudio
        thread/realtime/appendSpeech thread/realtime/appendText thread/realtime/list thread/realtime/listVoices
        thread/realtime/start thread/realtime/stop thread/sample/cancel thread/search thread/search/cancel
        thread/search/stream thread/search/stream/cancel thread/searchOccurrences thread/section/move
        thread/shellCommand thread/timeline/list threadSection/create threadSection/delete threadSection/list
        threadSection/update turn/settings/update userVerification/cancel userVerification/delete
        userVerification/enroll userVerification/status userVerification/verify windowsSandbox/readiness
        windowsSandbox/setupStart
    """,
)
# A parameter of a modelled method, by its name alone unless its standing depends on the method.
PARAMETERS = Names(
    "app-server parameter",
    modelled="""
        *.approvalPolicy *.approvalsReviewer *.archived *.baseInstructions *.beforeTurnId *.clientInfo
        *.clientUserMessageId *.collaborationMode *.command *.config *.cursor *.cwd *.cwds *.closeStdin *.deltaBase64
        *.developerInstructions *.disableOutputCap *.disableTimeout *.dynamicTools *.edits *.effort *.enabled *.env
        *.ephemeral *.excludeTurns *.expectedTurnId *.extraRoots *.includeHidden *.includeLayers *.includeTurns
        *.input *.itemsView *.keyPath *.lastTurnId *.limit *.loginId *.mergeStrategy *.model *.modelProviders *.name
        *.objective *.originators *.outputBytesCap *.outputSchema *.permissionProfile *.permissions *.personality
        *.processId *.prompt *.sandbox *.sandboxPolicy *.searchTerm *.serverName *.serviceTier *.sessionStartSource
        *.sortDirection *.sortKey *.sourceKinds *.status *.streamStdin *.streamStdoutStderr *.summary *.target
        *.threadId *.threadSource *.timeoutMs *.tokenBudget *.turnId *.value initialize.capabilities.experimentalApi
        initialize.capabilities.optOutNotificationMethods skills/config/write.path thread/fork.modelProvider
        thread/resume.modelProvider thread/start.modelProvider
    """,
    no_effect="""
        *.currentAccountOnly *.cyberAccessProgram *.deferGoalContinuation *.detail *.disableMcp
        *.excludeResetCreditDetails *.experimentalDisablePredictionMcp *.forceReload *.includeAttachedThreads
        *.interruptOnCancel *.mockExperimentalField *.origin *.refreshToken *.savedSideChatIds *.serviceName
        *.supportsLunaReserve *.turnTrigger *.useStateDbOnly initialize.capabilities.explicitGatewayOauth
        initialize.capabilities.extensions initialize.capabilities.mcpServerOpenaiFormElicitation
    """,
    not_modelled="""
        *.additionalContext *.allowInProgressTurn=false *.allowProviderModelFallback=false *.ancestorThreadId
        *.attachToSource=false *.attachedToThreadId *.connectorId *.daybreakEnabled=false
        *.daybreakProgramPropagationEnrolled=false *.deferOutput=false *.delivery=inline *.disabledPluginIds
        *.environmentId *.environments *.excludedThreadIds *.expectedVersion *.experimentalPredictionMode=false
        *.experimentalRawEvents=false *.filePath *.history *.historyMode=paginated *.includedThreadIds
        *.initialTurnsPage *.multiAgentMode=explicitRequestOnly *.parentThreadId *.parentTurnId *.projectId
        *.reloadUserConfig=false *.responsesapiClientMetadata *.responsesapiClientMetadataPatch *.rootTurnId
        *.runtimeWorkspaceRoots *.sectionId *.selectedCapabilityRoots *.serviceTierForTurn *.size *.stream=false
        *.toolOutput *.tty=false *.useSearchMcp=false initialize.capabilities.requestAttestation=false
        initialize.capabilities.requiredHumanApproval=false model/list.modelProvider thread/fork.path
        thread/resume.path
    """,
)


def _names(noun: str, supports: Iterable[tuple[str, str]]) -> Names:
    """From each name and its support, as a `Flag` words that."""
    pairs = set(supports)
    modelled, ignored, unsupported = (
        " ".join(name for name, support in pairs if support == wanted)
        for wanted in ("modelled", "ignored", "unsupported")
    )
    return Names(noun, modelled=modelled, no_effect=ignored, not_modelled=unsupported)


def _commands(command: flags.Command, above: str = "codex") -> Iterator[tuple[str, flags.Command]]:
    yield above, command
    for name, below in command.commands.items():
        yield from _commands(below, f"{above}/{name}")


_COMMANDS = dict(_commands(flags.ROOT))
SUBCOMMANDS = _names(
    "subcommand", ((path, "modelled" if command.modelled else "unsupported") for path, command in _COMMANDS.items())
)
# `--env` names a cloud environment everywhere but in `mcp add`.
FLAGS = _names(
    "flag",
    (
        (f"{path}/{name}" if path == "codex/mcp/add" and name == "--env" else name, flag.support)
        for path, command in _COMMANDS.items()
        for flag in command.flags
        for name in flag.names
    ),
)
SURFACE = (
    known_names.SETTINGS,
    _names("feature", ((name, features.support(name)) for name in features.NAMES)),
    known_names.VARIABLES,
    HOOK_EVENTS,
    known_names.HOOK_TYPES,
    known_names.HOOK_KEYS,
    skills.KEYS,
    known_names.TOOL_ARGUMENTS,
    SUBCOMMANDS,
    FLAGS,
    METHODS,
    PARAMETERS,
)
