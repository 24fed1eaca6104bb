description: Makes two calls in one reply, and answers with both results.
rules:
  - name: answer
    when: {not: {step: 1}}
    say: "The tools gave: {{ results | join(' and ') }}"
  - name: cli
    when: {cli: "*"}
    call:
      - shell: echo one
      - shell: echo two
    execute: true
    offered: false
  - name: first-two-tools
    when: {offers: "*"}
    call:
      - {name: "{{ tools[0] }}", args: auto}
      - {name: "{{ tools[:2] | last }}", args: auto}
  - name: no-tools
    call:
      - {name: get_weather, args: {city: Paris}}
      - {name: get_weather, args: {city: Tokyo}}
    offered: false
examples:
  - prompt: What is it like outside?
    tools: {weather: sunny, clock: noon}
    calls: [weather, clock]
    contains: sunny and noon
