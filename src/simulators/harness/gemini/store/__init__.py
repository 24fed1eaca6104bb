"""What is kept of a run: transcripts, earlier sessions and statistics.

Of this CLI's packages it may import only the settings.
"""
