description: Streams its answer word by word, over about two seconds.
pace: {first: 300ms, chunk: 100ms, jitter: 0.2}
say: This answer arrives one word at a time, as it would from a model that is busy.
examples:
  - prompt: Take your time.
    contains: one word at a time
