say: OK
fail: {status: 429, retry_after: 100ms, times: 1}
