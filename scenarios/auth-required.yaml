description: Answers every request with a 401, as when a key has been revoked.
fail: 401
examples: [{prompt: hi, fails: 401}]
