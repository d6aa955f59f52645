"""A model on disk and in memory: the category tree, its arrays and its manifest."""
