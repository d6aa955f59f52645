"""Tag writers."""
