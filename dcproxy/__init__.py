"""Sort search results into a deep tree of named topics."""
