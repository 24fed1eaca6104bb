description: A whole chat answer whose finish_reason is always null.
quirks: no-finish-reason
say: This answer is complete.
examples: [{prompt: hi, contains: complete}]
