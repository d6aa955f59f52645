"""Directory sources."""
