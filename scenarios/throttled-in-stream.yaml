description: A 200, and then a throttling exception inside the stream, as Bedrock sends it.
fail: {status: 429, after: 0, message: "Too many requests, please wait before trying again."}
examples: [{prompt: hi, fails: 429}]
