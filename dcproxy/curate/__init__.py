"""The editor's page of `dcproxy curate`: browse the topics, correct them, and teach the model."""
