"""Fetches the pages that a directory lists, to train on their main text."""
