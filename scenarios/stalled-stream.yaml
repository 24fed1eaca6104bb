description: A few words, and then silence with the socket open.
say: Nothing follows these words, ever.
fail: {kind: stall, after: 3}
examples: [{prompt: hi, fails: stall}]
