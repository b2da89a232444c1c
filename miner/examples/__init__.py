"""Turns a group of uses into one short example: choose first, cut last.

Take the uses of `Lock.lock` that release the lock in a `finally` clause:

1. `traits.first_look` has noted of every use how long its function is, how much of it is project logic, and so on.
   `choice.finalists` ranks them all by that.
2. For each finalist, `cutting.excerpts` offers the whole function and two shorter selections of its statements. All
   keep the call and the `unlock`.
3. `writing.write` quotes each selection as its author wrote it, marks the cuts, and adds the field that holds the lock.
4. `choice.best_example` scores these drafts by `traits.of_draft`, then masks and formats the best.

For an annotation or a subclass, step 2 is `declarations.excerpts`, which selects members of the class.

Both rankings are linear. Their weights are in `ranking.json`, which benchmarks/fit_examples.py fits to graded drafts.
"""
