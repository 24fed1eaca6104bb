"""The control protocol of `--input-format stream-json`, which the agent SDKs speak.

The main thread runs the turns and another reads the host's lines. They meet at the lock of the `Reporter`: the reader
holds it for all the lines that arrive together, so nothing is printed or decided between those.
"""
