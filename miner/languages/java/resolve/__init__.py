"""Resolves Java names and types across files."""
