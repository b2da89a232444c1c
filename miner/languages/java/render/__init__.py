"""Writes Java examples and documentation."""
