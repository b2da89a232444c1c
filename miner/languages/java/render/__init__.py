"""Writes Java for readers.

For the statement `return digest.digest(data);`, `style.STYLE.framed` adds the method around it and the field `digest`,
whose type `spelling.Spelling` writes and imports. `layout.formatted` then indents and wraps the whole. `javadoc` turns
doc comments into plain text.
"""
