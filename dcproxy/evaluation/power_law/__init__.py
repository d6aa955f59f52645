"""Ranks classifiers without labels, by the rank-size law of what they place."""
