"""Finds where an API is used, and remembers it.

Take `apimine Future.get --corpus src`. A `scope.Scope` lists the files, and gives a `view.View` of those in each
language. `query.Matcher` says which uses answer to the name. `locating.locate` then finds their offsets:

- For files that the index covers, it reads the records named `get` from the `manifest.Manifest`, after
  `invalidation.refresh` has dropped those that an edit may have changed.
- For the others, `scanning.scan` looks for the word `get`, and resolves only the functions that hold it.

`uses.find_usages` analyses the functions at these offsets, and hands each to the caller's `describe`.

`builder.update` fills the index for whole corpora, and `calls` lists all that it holds. Other per-file work, such as
that of search, is cached by `facts.file_facts` under the same rule for staleness. All of it lies in a `store.Store`,
and runs in batches on an `executor.Executor`.
"""
