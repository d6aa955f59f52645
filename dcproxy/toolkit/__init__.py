"""Helpers that any plugin may import, one module for each family of plugins. They are public."""
