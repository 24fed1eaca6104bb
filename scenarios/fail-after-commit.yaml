description: Streams three words, and then an error event.
say: The answer is cut off before it gets here.
fail: {after: 3, message: The model failed in the middle of its answer.}
examples:
  - prompt: Tell me more.
    fails: 500
