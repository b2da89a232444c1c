"""The order of Maven versions, and the choice of one."""

import re

# The qualifiers that Maven's version order puts before a release, then others in common use.
PRE_RELEASE = re.compile(
    r"(?i)(?<![a-z])(?:[abm]\d|(?:alpha|beta|milestone|rc|cr|snapshot|pre|preview|pr|ea|dev|nightly)(?![a-z]))"
)


def version_order(version: str) -> tuple[tuple[int, ...], bool]:
    """By the leading numbers; then a pre-release comes before its release."""
    numbers = re.match(r"\d{1,20}(?:\.\d{1,20})*", version)
    parts = tuple(map(int, numbers[0].split("."))) if numbers else (0,)
    return (*parts, *[0] * (4 - len(parts))), not PRE_RELEASE.search(version)


def closest(wanted: str, cached: list[str]) -> str | None:
    """The version to take among the sorted, cached ones, when `wanted` is a range, unknown, or not among them."""
    if bounds := re.fullmatch(r"([\[(\]])\s*([^,]*?)\s*,\s*([^,]*?)\s*([\])\[])", wanted):
        opening, low, high, closing = bounds.groups()
        excluded = [version_order(low)] * (opening != "[") + [version_order(high)] * (closing != "]")
        fitting = [
            version
            for version in cached
            if (order := version_order(version)) >= version_order(low)
            and (not high or order <= version_order(high))
            and order not in excluded
        ]
    elif wanted.endswith("+"):
        fitting = [version for version in cached if version.startswith(wanted[:-1])]
    else:  # the build may have moved on to a newer version, which another dependency asked for
        fitting = [version for version in cached if version_order(version) >= version_order(wanted)]
        fitting = fitting[:1] if wanted[:1].isdigit() else []
    return next(reversed(fitting or cached), None)
