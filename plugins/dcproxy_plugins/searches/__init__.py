"""Search sources."""
