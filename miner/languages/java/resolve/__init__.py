"""Resolves Java's names as the compiler does, loading each class on first use.

For `in.read(buffer)`, with a `FileReader in` and a `char[] buffer` in a file that imports `java.io.*`:

1. `files.FileScope.find("FileReader")` tries the file's own classes, its imports and its package. It finds the class in
   the JDK table (`libraries.JdkTable`), and returns it as a `classes.ClassType`. Other classes come from the corpus or
   the class path; `stars` decides for a library that is in neither.
2. `members.overloads_of(cls, "read")` collects the methods of that name from the class and its supertypes.
3. `overloading.choose` picks `read(char[])`, using the subtyping and boxing rules in `conversions`.
4. For a generic method, `inference.Inference` works out the type arguments and so the result's type.
5. `members.Method.target` names the API: `java.io.FileReader.read`, declared in `java.io.Reader`.

`snippets` stands in for step 1 in code that has no imports.
"""
