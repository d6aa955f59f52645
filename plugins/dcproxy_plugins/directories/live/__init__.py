"""Directories that are asked at query time."""
