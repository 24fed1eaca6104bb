description: A Responses stream whose response.completed has no output.
quirks: empty-final-output
say: Only the deltas have this.
examples: [{prompt: hi, contains: the deltas}]
