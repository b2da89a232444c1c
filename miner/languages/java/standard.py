"""The names that Java has without any corpus."""

from apimine.languages.java.resolve.libraries import JdkTable


def names() -> list[str]:
    return [name for simple, binary in JdkTable().public_classes() for name in (simple, binary.replace("/", "."))]
