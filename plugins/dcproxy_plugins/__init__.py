"""The built-in plugins. They load by entry point, like any others."""
