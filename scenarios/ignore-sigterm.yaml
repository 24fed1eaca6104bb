description: A CLI hangs after its first reply, and ignores SIGTERM.
include: hello
harness:
  faults:
    - ignore_sigterm: true
    - {hang: true, after: reply}
examples: [{prompt: hi, contains: Hello}]
