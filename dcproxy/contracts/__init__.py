"""The plugin contract: the classes that a plugin extends and the data that it exchanges."""
