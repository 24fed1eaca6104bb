"""The fake `claude`: what Claude Code accepts, decides, prints and stores."""
