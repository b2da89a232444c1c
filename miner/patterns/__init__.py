"""Groups the uses of an API into patterns, and puts an answer together.

Take `apimine pd.merge --with how=`. It becomes a `request.Request`. `answering.answer` looks for it in the cache, and
otherwise calls `mining.mine`, which takes these steps:

1. `finding.find` learns from `aliases` that the corpus imports `pandas` as `pd`, and has the workers describe each use
   of `pandas.merge` (`description`). Had the name fitted several APIs, `meanings` would have chosen one.
2. `narrowing` keeps the uses that pass `how=`, and `copies.originals` drops those in vendored copies.
3. `clustering.cluster` weighs the kernel features of the uses' slices (`features`), clusters them spectrally, and joins
   clusters that are likely to be one usage (`joining`). Its numbers are in `usage_model.npz`.
4. `groups.with_examples` gets each cluster an example, and `groups.worth_showing` drops those that teach nothing.
5. `titles.titles` names each pattern, `summary.Tally` counts arguments and results, and `mining.assemble` makes the
   `answer.Answer`.

Other requests add a step. `--pattern 2` divides one group again (`variants`). `app.py:12` first reads the use at that
line (`own_use`), and at the end compares it with the others (`comparison`). A thin answer borrows patterns from a
supertype (`supertypes`, `inheritance`), and where there is no use at all, `hints` says why.
"""
