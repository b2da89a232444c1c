"""Parses Python source, and reads what a file declares."""
