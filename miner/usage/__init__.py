"""Describes one usage of an API by what the code around its calls does.

For `text.substring(text.indexOf(":") + 1)`, `slicer.slice_of` follows the Groum outwards from the call and builds a
small tree of steps: the method `substring`; below it the position `1`; below that the operator `+`; and below that the
maker `indexOf` and the literal `1`. `roles.py` lists what a step can be. `patterns/` compares such trees by graph
kernels. `facts.facts_of` says the same in words, such as "compared with null", for an answer's summary.

A use that is no call has the same roles. For `@Bean(name = "x")`, `name=` is a keyword, and `attachments.attachments`
adds what stands with it, such as `@Scope`; for a subclass, the methods that it overrides.
"""
