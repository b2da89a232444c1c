"""Resolves Python's names and infers types from declarations alone. Nothing is imported or run.

For `WORD.match(text)`, in a module with `import re` and `WORD = re.compile("[a-z]+")`:

1. `names.Names.global_name` finds the binding of `WORD`, and `inference.Inference.value` evaluates its term.
2. That needs the module `re`. `modules.Modules.find` looks in the corpora, typeshed and the user's environment.
3. `overloads.Matcher.choose` picks the overload of `compile`, and `classes.Classes.annotation` turns its return
   annotation into a value: an `Instance` of `Pattern[str]`.
4. `targets.Targets.member` looks `match` up in that class, and `spelling.Spelling` gives the class its public name. The
   API is `re.Pattern.match`.

A parameter without an annotation gets its type from its default, a pytest fixture (`fixtures`) or the docstring
(`documented`). `lookup` goes the other way, from the name in a query to the APIs that it can mean. `memo.Memo` caches
every step and cuts cycles.
"""
