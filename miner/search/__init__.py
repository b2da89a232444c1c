"""Finds the API for a task that is put in words.

Take `apimine search "remove duplicate rows from a dataframe"`. `request.search` looks for a cached answer, and else
calls `answering.answer`:

1. `question.Question` reduces the words to terms: `remov`, `duplic`, `row` and `datafram`.
2. `index.SearchIndex` opens a `segments.Segment` for each corpus, and makes those that are missing. For that, `fields`
   turns each API's name and doc comment into terms, and `callers` reads the words around the uses in apimine's index.
   `catalogue.Catalogue` joins the segments.
3. `evidence.Evidence` picks some 280 candidates and measures each. `DataFrame.drop_duplicates` has one term in its name
   and a synonym of another, all four in its summary, and examples in documentation. `vectors` adds near words.
4. `ranking.ApiSearch` scores the measures with a small fitted network.
5. `examples` chooses each result's example from the callers that the words describe best.

`functions` searches the corpora's own functions instead, and `descriptions` builds `similar --by description` on that.
Both searches keep their terms in `tables`, and match types through `signatures` and `conversions`.
"""
