"""Rules out the Java code that cannot use an API, before it is parsed."""
