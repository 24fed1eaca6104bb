description: Says back what the user said.
say: "{{ user }}"
examples:
  - prompt: Is anybody there?
    contains: Is anybody there?
