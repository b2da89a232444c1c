"""Lowers Python functions to the shared form."""
