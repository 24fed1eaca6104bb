description: Gemini candidates with nothing in them; the prompt picks "length", "safety" or "malformed".
rules:
  - {when: {user: length}, stop: length, quirks: no-parts}
  - {when: {user: safety}, stop: filter, quirks: no-content}
  - {when: {user: malformed}, stop: end, quirks: malformed-function-call}
stop: end
quirks: empty-content
examples: [{prompt: hi}]
