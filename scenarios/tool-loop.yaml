description: Calls the first offered tool for ever, with a new id each time.
rules:
  - name: cli
    when: {cli: "*"}
    shell: echo round {{ step }}
    execute: true
    offered: false
  - name: first-tool
    when: {offers: "*"}
    call: {name: "{{ tools[0] }}", args: auto}
  - name: no-tools
    call: {name: get_weather, args: {city: Paris}, offered: false}
examples:
  - prompt: Look it up.
    tools: [search, fetch]
    calls: [search, search, search]
