description: Answers with made-up JSON that fits the request's schema.
rules:
  - when: {user: {equals: plain}}
    json: {answer: 42}
json: auto
examples:
  - prompt: plain
    contains: '"answer":42'
