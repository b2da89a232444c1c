"""Writes Python examples and documentation."""
