"""The language-neutral form of a function, and its object-usage graph (Groum).

Take `line = reader.readLine(); if (line != null) out.write(line);`:

1. A front end lowers it to the statements and expressions of `form.py`. Each call is a `Call`, whose `Target` names the
   API. A constant is an `Access`, and an annotation or a supertype is `Attached`; all three are a `Use`.
2. `builder.build` makes the `graph.Groum`: the actions `readLine`, `!=` and `write`, an `IF`, and a data node for each
   value. Variables leave no trace, so `line` is only the edge from `readLine` to its two users.
3. `usages.usages` groups the nodes of one API by the object that they work on. Each group becomes an `Occurrence`,
   which is what `usage/` describes and `examples/` quotes.

`traversal.py` walks the form, and `export.py` writes a Groum for other tools.
"""
