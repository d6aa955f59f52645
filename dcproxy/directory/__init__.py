"""The category tree, words, and building and opening a model."""
