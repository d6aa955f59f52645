"""Splitting text into words and terms, and their vectors."""
