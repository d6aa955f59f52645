"""Measures, comparisons and the power-law check."""
