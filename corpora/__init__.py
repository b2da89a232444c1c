"""Finds the source files that apimine searches, and says where each one came from. Nothing here parses code.

A corpus (`base.Corpus`) is a read-only set of files: a folder, an archive, or a file of snippets.

Take `apimine Gson.toJson`, run in a Maven project named `shop`. `defaults.choose` returns the corpora: a
`folder.Folder` for the project, the sources jars of its `dependencies`, an `archives.Zip` for the JDK's `src.zip`, and
those that `apimine corpus add` has downloaded (`manage`, `sources`) and listed (`store`). `Folder.survey` walks the
project as git would (`walk`, `ignore`). It gives the list of files, and a fingerprint that tells whether a cached
answer still holds. Later stages call `read("src/Cart.java")` for a file's bytes, and `text.decode` for its text. Once
an example is chosen from that file, `provenance("src/Cart.java")` names its project (`projects`), its licence
(`licence`), and its commit and link (`checkout`).
"""
