"""The dialect of Claude Code: its command line, settings, policy, hooks, events and transcripts."""
