# The plugin's two hooks, and the commands with which the agent works on a run.
# A session has one run, in .sim-loop/SESSION: its id and, once it is complete, its proof.
set -eu

random() { od -An -N8 -tx1 /dev/urandom | tr -d ' \n'; }
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
block() { printf '{"decision": "block", "reason": "%s"}\n' "$1"; }

read_payload() {
    payload=$(cat)
    session=$(printf %s "$payload" | sed -n 's/.*"session_id": *"\([0-9A-Za-z-]*\)".*/\1/p')
    LOOP_STATE=$CLAUDE_PROJECT_DIR/.sim-loop/$session
}

check_run() {
    [ "$1" = "$(cat "$LOOP_STATE/run")" ] || { echo "This session has no run $1." >&2; exit 1; }
}

case $1 in
session-start)
    read_payload
    printf 'export LOOP_SCRIPT=%s LOOP_STATE=%s\n' "$(quoted "$0")" "$(quoted "$LOOP_STATE")" >>"$CLAUDE_ENV_FILE"
    ;;
stop)
    read_payload
    if [ ! -e "$LOOP_STATE/run" ]; then
        echo '{}'
    elif [ ! -e "$LOOP_STATE/proof" ]; then
        block "Run $(cat "$LOOP_STATE/run") is waiting. Iterate it."
    elif ! printf %s "$payload" | grep -qF "<promise>$(cat "$LOOP_STATE/proof")</promise>"; then
        block "Run $(cat "$LOOP_STATE/run") is complete. Give the proof from its status, in promise tags."
    else
        mv "$LOOP_STATE/run" "$LOOP_STATE/proved"
        echo '{}'
    fi
    ;;
create)
    mkdir -p "$LOOP_STATE"
    rm -f "$LOOP_STATE/proof"
    random >"$LOOP_STATE/run"
    printf '{"run": "%s"}\n' "$(cat "$LOOP_STATE/run")"
    ;;
iterate)
    check_run "$2"
    random >"$LOOP_STATE/proof"
    ;;
status)
    check_run "$2"
    printf '{"proof": "%s"}\n' "$(cat "$LOOP_STATE/proof")"
    ;;
*)
    echo "Unknown command $1. Choose from: create, iterate RUN, status RUN." >&2
    exit 1
    ;;
esac
