"""Finds topics in documents that have no categories. `learner.py` lists the steps."""
