"""Lowers Java source to the shared form, resolving each name on the way.

Take `class Job implements Runnable { public void run() { System.out.println("x"); } }`:

1. `analysis.FileAnalysis` picks the members that are wanted, and gives each a `context.Context`.
2. `bodies.member_code` lowers `run`. The context looks each syntax node up in a table of `Rules`, which the modules
   `statements`, `expressions`, `names`, `calls` and `bodies` fill: `names.access` resolves `System.out`, and
   `calls._invocation` chooses the overload `println(String)`.
3. `declaration.lowered` makes one more function, for the class. It holds what `attached` finds there: the supertype
   `Runnable` and the override of `Runnable.run`. It shares the statements of step 2.

For an example, `mentions` also notes the import that each name needs.
"""
