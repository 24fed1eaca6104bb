rules:
  - {when: {model: "*primary"}, fail: {status: 503, retry_after: 10ms}}
say: From the backup.
