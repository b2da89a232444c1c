"""Lowers Python source to the shared form, inferring the value of each expression on the way.

Take `class Job(Thread):` with `def run(self): time.sleep(1)`:

1. `analysis.Analysis` splits the file into functions, and the scripts of the module and the class bodies.
2. `statements.Statements` lowers `run`. Its base classes each add one thing: `Expressions.call` makes the call,
   `Frames.resolve` finds that `time` is a module, and `Uses` notes what is used without a call. `flow.Flow` tracks
   what each variable holds through the branches.
3. `declaration.of_class` makes one more function, for the class. It holds the base `threading.Thread` and the override
   of `Thread.run`, and shares the statements of step 2.

For an example, `Frames.mention` also notes the import that each name needs, as `importing.tidy_import` spells it.
"""
