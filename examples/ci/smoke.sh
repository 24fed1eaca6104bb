#!/bin/sh
# A CI job in any system: it needs `sim`, and no key and no network.
set -eu
examples=$(dirname "$0")/..
journal=${1:-journal.jsonl}

sim check "$examples"/agent_loop/*.yaml "$examples"/orchestrator/*.yaml

# Your own script goes after the two dashes. It finds claude, codex and gemini on PATH.
answer=$(sim run --scenario echo --journal "$journal" -- claude -p "ready" </dev/null)
test "$answer" = ready

# The journal can be kept as an artifact, once it is known to hold no secret.
sim redact --check "$journal"
