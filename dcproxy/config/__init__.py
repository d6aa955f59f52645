"""The settings of config.yaml, one module a section, and their loader."""
