description: The body ends cleanly with no terminal event, in the text or in a call's arguments.
rules:
  - when: {offers: "*", not: {cli: "*"}}
    call: {name: "{{ tools[0] }}", args: auto}
    fail: {kind: truncate, after: 1}
say: This part looks like the whole answer.
fail: {kind: truncate, after: 3}
examples: [{prompt: hi, fails: truncate}]
