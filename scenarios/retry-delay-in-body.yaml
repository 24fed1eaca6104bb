description: A 429 with a fractional wait, which Google gives only in the body; a day's wait for "daily".
rules:
  - when: {user: daily}
    fail: {status: 429, message: You exceeded your current quota., retry_after: 86400s}
fail: {status: 429, message: You exceeded your current quota., retry_after: 45.837906927s}
examples: [{prompt: hi, fails: 429}]
