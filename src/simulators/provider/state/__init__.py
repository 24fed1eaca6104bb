"""What clients keep on the server: responses, conversations, files, stores and caches.

The modules here are the mechanisms, and each provider's folder holds its kinds of resource. It may not import
`generation` or `services`: what asks the scenario itself, as a batch does, is a service.
"""
