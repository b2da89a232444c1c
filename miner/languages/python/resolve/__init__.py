"""Resolves Python names and types across files."""
