"""Parses Java source with tree-sitter, and reads what a file declares. No name is resolved here.

For `class Copy { int first(FileReader in) { return in.read(); } }`:

1. `outline.declarations_tree` parses the file but skips the method's body. `outline.outline` and `partial.excerpt`
   parse the bodies that a query needs. If the grammar reports an error, `repair.parse` rewrites the valid constructs
   that it is known to reject, and tries again.
2. `declarations.file_record` turns the tree into plain data that the cache can store: the class `Copy` has a method
   `first`, whose header is the text `int first(FileReader in)`. `lombok.add_generated_members` adds more such headers.
3. `headers.method_header` parses that text only when some call needs the method.
"""
