"""The usual loop over a stream. It never asks whether the stream was complete."""

import openai


def ask(question):
    messages = [{"role": "user", "content": question}]
    with openai.OpenAI() as client:
        stream = client.chat.completions.create(model="any", messages=messages, stream=True)
        return "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices)


if __name__ == "__main__":
    print(ask("Hi"))
