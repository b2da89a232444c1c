"""The libraries that a Maven or Gradle project depends on."""

from typing import NamedTuple

from apimine.corpora.base import Problem


class Library(NamedTuple):
    name: str  # "group:artifact"
    version: str
    jar: str
    sources: str  # the path of its sources jar; empty if that was never downloaded


class Resolved(NamedTuple):
    libraries: list[Library]  # the direct dependencies first
    declared: dict[str, list[str]]  # the Java packages of each direct dependency
    problems: list[Problem]
