"""User studies: makes questionnaires about examples, and analyses the answers.

Take `apimine study export Matcher.find --against codekernel`:

1. `planning.plan` mines `Matcher.find` with both methods. `items.ItemMaker` makes one item of the two sets of examples,
   after `blinding.blinded` has given them the same layout.
2. `design.turns` gives each participant an order of the items, and decides which method is on side A.
3. All of that is the `key.Key`, which the researcher keeps. `questionnaire.questionnaire` gives one participant's
   pages without the methods' names, and `report/study/` writes them as a form, a sheet or a Qualtrics survey.

Then `apimine study analyze`:

4. `responses.read_submissions` reads the files that came back. `cleaning.clean` leaves out those that do not count,
   and uses the key to turn "A is better" into "codekernel is better".
5. `analysis.analyse` computes shares, intervals and tests with `statistics`, and for a labelling task the consensus
   with `agreement`. `results_folder.ResultsFolder` saves the report without replacing a file that someone edited.
"""
