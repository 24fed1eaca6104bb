description: A minute of keep-alives, and then a normal answer.
pace: {first: 60s}
quirks: {pings: 15s}
say: That took some thought.
examples: [{prompt: hi, contains: some thought}]
