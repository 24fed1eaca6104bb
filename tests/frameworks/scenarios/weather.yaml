steps:
  - call: {name: get_weather, args: {city: Oslo}}
  - say: "It is {{ result }} in Oslo."
