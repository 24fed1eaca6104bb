description: One byte at a time, so that characters are split between network chunks.
quirks: split-utf8
say: "Déjà vu, 你好, 🙂"
examples: [{prompt: hi, contains: "你好"}]
