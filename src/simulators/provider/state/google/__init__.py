"""What Google keeps. It may not import another provider's folder."""
