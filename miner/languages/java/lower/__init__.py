"""Lowers Java functions to the shared form."""
