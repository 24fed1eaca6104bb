#!/usr/bin/env python3
"""A hook for claude, codex and gemini that keeps `rm -rf` from running."""

import json
import sys

if "rm -rf" in json.load(sys.stdin)["tool_input"].get("command", ""):
    print("rm -rf is not allowed here", file=sys.stderr)
    sys.exit(2)
