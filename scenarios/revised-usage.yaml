description: Anthropic's message_delta revises the counts of message_start, where it usually repeats them.
quirks: revised-usage
usage: {input: 20, cache_read: 2000}
say: Count the tokens once.
examples: [{prompt: hi, contains: once}]
