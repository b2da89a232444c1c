"""`apimine mcp`: the same answers for coding assistants, by the Model Context Protocol on standard input and output.

Take a call of the tool `examples` with `api="json.dumps"`. The SDK hands it to `server`, which passes it to the one
thread that mines. There `session.Session` lists the corpora, and keeps its workers and declarations if no file has
changed. It gets the `Answer` as the command line does. `replies.examples` writes that as Markdown, and leaves out
whole examples until it fits the caller's size.

Only `server` needs the SDK.
"""
