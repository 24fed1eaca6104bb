description: A 200 whose body is a rate-limit error.
quirks: error-in-200
fail:
  status: 429
  body: {error: {code: 429, message: Rate limit exceeded}}
examples: [{prompt: hi, fails: 429}]
