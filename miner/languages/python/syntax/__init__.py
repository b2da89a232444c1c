"""Parses Python source with tree-sitter, and reads what a file declares. No name is resolved here.

For `import re` followed by `WORD = re.compile("[a-z]+")`:

1. `grammar.parse` gives the tree. If the grammar reports an error, `repair` rewrites the valid constructs that it
   rejects, and the file is parsed again. A notebook first goes through `notebook.notebook_code`.
2. `declarations.declare_module` lists what each name is bound to, as plain data that the cache can store. `re` is an
   import. `WORD` is the term that `terms.term` makes of its value: a call of the attribute `compile` of `re`.
3. The same data holds the types in docstrings (`doctypes`) and the names that a package exports on first use
   (`lazy_exports`).
"""
