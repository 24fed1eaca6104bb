"""What OpenAI keeps, also behind Azure. It may not import another provider's folder."""
