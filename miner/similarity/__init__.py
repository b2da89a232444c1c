"""Code similarity within and across languages, for `compare`, `similar` and `clones`.

Take `apimine compare Sorts.java:bubbleSort sorts.py:bubble_sort`:

1. `pieces.read` cuts each function out of its file, and masks its secrets.
2. `graph.build` turns it into a property graph: its syntax tree in a vocabulary that both languages share, with edges
   for data flow. `a.length` and `len(a)` become the same nodes.
3. `kernel.vectors` counts the graph's labels, subtrees and flows. The dot product of two vectors is the similarity.
4. `explanation.explain` splits that number among the tokens, which shows what the two have in common.

For a whole corpus, `functions.load` gives every function's vector. `nearest` ranks them against a query, and `clones`
groups them, comparing only the pairs that MinHash (`sketches`) proposes. `transformer` is the view of `--model`, and
`scorers` holds the models that `apimine eval clones --fit` trains.
"""
