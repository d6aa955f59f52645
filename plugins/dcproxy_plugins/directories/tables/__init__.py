"""Directories as rows with named columns: CSV, TSV, workbooks, JSON and JSON Lines."""
