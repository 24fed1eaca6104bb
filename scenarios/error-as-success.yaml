description: An API failure shows only on stdout, and the CLI exits with 0.
fail: {status: 400, message: Your credit balance is too low.}
harness:
  faults:
    - {exit: 0, after: exit}
examples: [{prompt: hi, fails: 400}]
