rules:
  - {when: {system: You are the expert}, say: high at noon}
steps:
  - call: {name: ask_expert, args: auto}
  - say: "The tide is {{ result }}."
