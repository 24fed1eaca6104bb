description: A stream that sends only keep-alives, for ever.
fail: {kind: stall, after: 0}
quirks: {pings: 15s}
examples: [{prompt: hi, fails: stall}]
