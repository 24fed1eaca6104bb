"""Batches of requests: how they run, and the form that each provider gives them. It may not import `routes`."""
