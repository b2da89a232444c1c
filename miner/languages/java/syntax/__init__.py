"""Parses Java source, and reads what a file declares."""
