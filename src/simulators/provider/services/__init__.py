"""The routes beside generation. Most handlers take a `Visit` and give the JSON document to answer with."""
