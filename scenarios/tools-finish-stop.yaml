description: Streamed chat calls that end with finish_reason "stop".
include: tool-once
quirks: tools-finish-stop
examples: [{prompt: hi, tools: a, calls: a}]
