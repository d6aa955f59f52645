"""The documents of the user's own search index that already have a category."""
