description: Answers every request with a 503, so that a client may retry or fall back.
fail: 503
examples:
  - prompt: Anybody home?
    fails: 503
