description: Reasons before it answers, with a signature that is checked when it comes back.
think: Six sevens make forty-two, so that is the answer.
say: The answer is 42.
examples:
  - prompt: What is six times seven?
    contains: "42"
