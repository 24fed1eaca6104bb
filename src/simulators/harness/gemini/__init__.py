"""The fake `gemini`: what Gemini CLI accepts, decides, prints and stores."""
