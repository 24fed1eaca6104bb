"""Ways in that need more than a row among the routes. Each comes to `generation.generate`, and holds no rule."""
