rules:
  - when: {user: {regex: 'weather in (?P<city>\w+)'}}
    steps:
      - call: {name: get_weather, args: {city: "{{ city }}"}}
      - say: "It is {{ result }} in {{ city }}."
