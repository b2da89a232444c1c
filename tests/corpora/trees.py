"""Builds the folders, archives and repositories that the tests read."""

import io
import os
import subprocess
import tarfile
import zipfile

JAVA = ("java", (".java",))
PYTHON = ("python", (".py",))

# Only the sentences that identify each licence.
MIT = (
    "Permission is hereby granted, free of charge, to any person obtaining a copy of this software, to deal in it\n"
    "without restriction, including the right to sublicense. This permission notice shall be included in all copies."
)
APACHE = "Apache License\n  Version 2.0, January 2004\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(as_bytes(content))
    return root


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def git(root, *arguments):
    command = ["git", "-C", root, "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout).strip()


def commit(root, files):
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "change")
    return git(root, "rev-parse", "HEAD")


def paths(corpus, language=JAVA):
    return [entry.path for entry in corpus.listing(*language).entries]


def contents(corpus, language=JAVA):
    return {path: corpus.read(path).decode() for path in paths(corpus, language)}
