description: Calls the first offered tool once, and answers with its result.
rules:
  - name: answer
    when: {not: {step: 1}}
    say: "The tool gave: {{ result }}"
  - name: cli
    when: {cli: "*"}
    shell: echo hello
    execute: true
    offered: false
  - name: first-tool
    when: {offers: "*"}
    call: {name: "{{ tools[0] }}", args: auto}
  - name: no-tools
    call: {name: get_weather, args: {city: Paris}, offered: false}
examples:
  - prompt: What is the weather?
    tools: {forecast: sunny}
    calls: forecast
    contains: sunny
