# yaml-language-server: $schema=./scenario.schema.json
version: 1
description: Looks up the weather.

# The first rule that applies answers.
rules:
  - name: weather
    when:
      # A named group becomes a variable. `offers` holds when the client has this tool.
      user: {regex: 'weather in (?P<city>\w+)'}
      offers: get_weather
    # The replies of one turn: first a call, and then an answer with its result.
    steps:
      - call: {name: get_weather, args: {city: "{{ city }}"}}
      - say: "It is {{ result }} in {{ city }}."

  - name: flaky
    when: {user: try again}
    # Fails once before it answers. Add `after: 1` to fail in mid-stream.
    fail: {status: 503, times: 1}
    say: It worked the second time.

  - name: clean-up
    when: {user: clean up}
    # claude, codex and gemini each get their own shell tool. It really runs only with `execute: true`.
    steps:
      - shell: rm -rf build
      - say: "{{ 'I was not allowed to.' if exit else 'Done.' }}"

# The reply to everything else. Without it, an unexpected request fails the test.
say: "You said: {{ user }}"

# `sim check` tries these.
examples:
  - prompt: What is the weather in Oslo?
    tools: {get_weather: sunny}
    contains: It is sunny in Oslo.
