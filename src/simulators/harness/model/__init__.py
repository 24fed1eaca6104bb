"""One request to the model and its reply, from a scenario played in this process or from a provider over HTTP.

Both sources hand over the same bytes, so everything above them behaves alike with either. It knows nothing of turns,
tools or any CLI.
"""
