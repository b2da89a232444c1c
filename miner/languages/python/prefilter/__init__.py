"""Rules out the Python code that cannot use an API, before it is parsed."""
