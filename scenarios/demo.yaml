description: Looks alive in front of an audience, for any prompt, on any client, with or without tools.
pace: {first: 450ms, chunk: 35ms, jitter: 0.5}
rules:
  - name: structured
    when: {structured: true}
    json: auto

  # Some agent libraries demand a call in every reply, and take the answer through a tool of their own.
  - name: final-tool
    when:
      offers: "final_*"
      any:
        - body: {tool_choice: required}
        - body: {tool_choice.type: any}
        - body: {toolConfig.functionCallingConfig.mode: ANY}
    call:
      name: '{{ tools | join(" ") | find("(?<!\\S)final_\\S*") }}'
      args: auto

  - name: small-talk
    when: {user: {regex: '(?i)^\W*(hi|hello|hey|good (morning|afternoon|evening))\b[^\n]{0,12}$'}}
    say: >-
      {{ ["Hello!", "Hi there!", "Good to see you."] | random }}
      {{ ["What shall we work on?", "What can I help with today?", "Where would you like to start?"] | random }}

  - name: thanks
    when: {user: {regex: '(?i)^\W*(thanks|thank you|great|perfect|bye)\b[^\n]{0,20}$'}}
    say: '{{ ["Glad that it helped.", "Any time.", "You are welcome."] | random }} Tell me if anything else comes up.'

  # Only the first turn uses a tool, and only one that reads: an audience's tools may be real.
  - name: look-around
    when: {cli: "*", turn: 1, step: 1, any: [{offers: Bash}, {offers: exec_command}, {offers: run_shell_command}]}
    think: I should see what is in this folder before I suggest anything.
    say: Let me look around first.
    shell: ls
    execute: true

  - name: look-it-up
    when:
      turn: 1
      step: 1
      any:
        - offers: "[gG]et*"
        - offers: "[sS]earch*"
        - offers: "[lL]ist*"
        - offers: "[fF]ind*"
        - offers: "[lL]ook*"
        - offers: "*_search"
      not:
        any:
          - cli: "*"
          - body: {tool_choice: none}
          - body: {tool_choice.type: none}
          - body: {toolConfig.functionCallingConfig.mode: NONE}
    say: Let me check that for you.
    call:
      name: '{{ tools | join(" ") | findall("(?i)(?<!\\S)(?:(?:get|search|list|find|look)\\S*|\\S*_search(?!\\S))") | first }}'
      args: auto

  - name: tool-failed
    when: {tool_error: true}
    say: >-
      That step did not go through, so I have left everything as it was.
      {{ ["Shall I try another way?", "Would you like me to go on without it?"] | random }}

  - name: tool-answered
    when: {result: {regex: "^"}}
    say: |-
      {% set lines = (result | default("") | trim).splitlines() -%}
      {% if lines -%}
      {{ ["Here is what came back:", "This is what I found:", "I had a look, and got this:"] | random }}

      {% for line in lines[:6] %}    {{ line | truncate(100) }}
      {% endfor %}{% if lines[6:] %}    (and {{ lines[6:] | length }} more)
      {% endif %}
      {% else -%}
      It came back empty, so we have a clean slate.

      {% endif -%}
      {{ ["That is enough to go on.", "Nothing there stands in our way.", "That matches what I expected."] | random }} I would start with one small change, check it, and build from there. {{ ["Shall I go ahead?", "Does that sound right?"] | random }}

  - name: plan
    think: A short plan will serve better here than a long explanation.
    say: |-
      {% set topic = user.split()[:40] | join(" ") | truncate(70) -%}
      {% if turn > 1 %}{{ ["Good point.", "That makes sense.", "Understood."] | random }} {% endif -%}
      {% if topic %}On "{{ topic }}", here{% else %}Here{% endif %} is how I would go about it:

      1. {{ ["Write down what a good result looks like", "Pin down the one question that matters most", "Gather what we already know"] | random }}, in about {{ fake.random_element([10, 15, 20, 30]) }} minutes.
      2. {{ ["Try the simplest thing that could work", "Start with one small, real example", "Sketch two options and compare them"] | random }}, and {{ ["note what surprises us", "measure before we polish", "keep it easy to undo"] | random }}.
      3. Ask {{ fake.first_name() }} for a second opinion by {{ fake.random_element(["Tuesday", "Wednesday", "Thursday", "Friday"]) }}, and {{ ["then decide", "adjust from there", "finish what is left"] | random }}.

      {{ ["Shall I start on the first step?", "Which of these should I expand on?", "Does that fit what you had in mind?"] | random }}
examples:
  - {prompt: Hello!, tools: [none], contains: "?"}
  - {prompt: Plan my launch, tools: [delete_everything], contains: 'On "Plan my launch"'}
  - {prompt: "Is it raining?", tools: {send_mail: sent, get_weather: sunny}, calls: get_weather, contains: sunny}
