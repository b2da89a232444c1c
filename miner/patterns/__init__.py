"""Groups the uses of an API into patterns, and puts an answer together.

For `apimine re.sub`, `mining.mine` takes these steps:

1. `finding.find` has the workers describe each use (`description.py`), and `copies.originals` folds vendored copies.
2. `clustering.cluster` weighs the kernel features of the uses' slices (`features.py`), clusters them spectrally, and
   joins clusters that are likely to be one usage (`joining.py`). The numbers are in `usage_model.npz`.
3. `groups.with_examples` gets each cluster an example, and `groups.worth_showing` drops those that teach nothing.
4. `titles.titles` names each pattern, as in ``Strip tags: `re.sub("<.*?>", "", text)` ``, and `summary.Tally` counts.
"""
