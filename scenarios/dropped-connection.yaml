description: The connection drops after a few words.
say: The line goes dead about now.
fail: {kind: disconnect, after: 3}
examples: [{prompt: hi, fails: disconnect}]
