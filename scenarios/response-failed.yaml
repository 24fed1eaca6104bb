description: A Responses stream that ends in response.failed; in a nested error when the prompt says "nested".
rules:
  - when: {user: nested}
    quirks: nested-error
    say: This output is only partial.
    fail: {after: 3}
quirks: response-failed
say: This output is only partial.
fail: {after: 3}
examples: [{prompt: hi, fails: 500}]
