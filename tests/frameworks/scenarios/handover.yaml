rules:
  - {when: {system: You are the expert}, say: The tide is high at noon.}
call: {name: "{{ tools[0] }}", args: auto}
