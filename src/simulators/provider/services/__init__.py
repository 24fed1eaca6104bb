"""The routes beside generation. Each handler takes a `Visit` and gives the JSON document to answer with."""
