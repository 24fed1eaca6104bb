description: Answers two attempts with a 429 and a wait of a second, and then the third.
say: Thank you for waiting.
fail: {status: 429, retry_after: 1s, times: 2}
examples:
  - prompt: Quick, now.
    fails: 429
  - prompt: In your own time.
    contains: Thank you for waiting.
