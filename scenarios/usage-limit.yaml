description: Every request meets a subscription's usage limit, which resets in two hours.
fail: {kind: usage-limit, resets_in: 2h}
examples:
  - prompt: Carry on.
    fails: 429
