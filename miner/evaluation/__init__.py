"""`apimine eval`: scores clustering, clone detection and search against a user's labels, beside baselines.

Take `apimine eval clusters labels.csv`, where the file sorts some uses of `FileReader.read` into groups:

1. `labels.read_labels` reads it, through `sheets`, which takes CSV and XLSX as people save them.
2. `clusters.evaluate` mines `FileReader.read` once for each method. `methods.answer` runs the default method, or one of
   the `baselines`, such as CodeKernel's.
3. It looks up the pattern that each labelled use fell into, and `partitions.score` compares the two groupings.

`eval clones` goes the same way: `clone_labels` reads pairs or groups, `clone_tasks` splits them into training and test
pairs, `clone_methods` makes the scorers, and `clones` measures those with `ranking`. `search` is `eval search`.
"""
