description: Greets, whatever it is asked.
say: Hello from the simulator.
examples:
  - prompt: hi
    contains: Hello
