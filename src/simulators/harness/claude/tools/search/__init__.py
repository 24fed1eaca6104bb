"""Glob and Grep. The real ones run ripgrep, whose part `walk` and `matches` play; they import no tool."""
