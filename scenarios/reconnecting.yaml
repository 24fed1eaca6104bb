description: Two streams break before one gets through, so codex prints errors and still succeeds.
say: Third time lucky.
fail: {kind: truncate, after: 1, times: 2}
examples: [{prompt: hi, contains: lucky}]
