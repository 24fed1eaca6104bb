"""The fake `codex`: what Codex CLI accepts, decides, prints and stores."""
