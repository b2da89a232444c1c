"""Writes Python for readers.

For the statement `return PATTERN.match(line)`, `style.STYLE.framed` adds the `def` around it and the line that sets
`PATTERN`. `STYLE.formatted` then runs ruff on the whole. `manual` gives signatures and docstrings as plain text.
"""
