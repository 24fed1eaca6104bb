description: A 200, some text, and then an overloaded error inside the stream.
say: Half an answer is not an answer.
fail: {status: 529, after: 3}
examples: [{prompt: hi, fails: 529}]
