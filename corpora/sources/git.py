"""One commit of a git repository."""

import os
import re
import subprocess

from apimine.corpora.base import CorpusError
from apimine.corpora.checkout import ALGORITHMS
from apimine.corpora.files import remove_tree
from apimine.corpora.folder import Folder
from apimine.corpora.limits import MAX_ARCHIVE_ENTRIES, MAX_EXPANDED, MB
from apimine.corpora.sources.base import Fetched, Job, run

# The user's settings for reaching a server. Others, such as GIT_DIR, would point git at their own repository.
_KEPT_VARIABLES = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_", "GIT_ASKPASS", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH")
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.symlinks=false",  # a link in the repository must not lead to the user's files
    "core.longpaths=true",  # for Windows; the user's own setting is not read during the checkout
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "gc.auto=0",
    "maintenance.auto=false",
)
_GIT = ("git", *(word for setting in _SETTINGS for word in ("-c", setting)))


def fetch(job: Job) -> Fetched | None:
    url, ref = job.source.place, job.source.version or "HEAD"
    online = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key.startswith(_KEPT_VARIABLES)}
    online |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "LC_ALL": "C"}
    # Without the user's configuration, the repository's attributes can start no filter program.
    offline = {key: value for key, value in online.items() if not key.startswith("GIT_CONFIG_")}
    offline |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(environment: dict[str, str], *arguments: str) -> str:
        return run([*_GIT, *arguments], str(job.source), job.folder, environment)

    def start_repository(algorithm: str) -> None:
        remove_tree(job.folder / ".git")
        git(offline, "init", "--quiet", "--template=", f"--object-format={algorithm}")
        git(offline, "remote", "add", "origin", url)

    may_be_commit, known = re.fullmatch(r"[0-9a-f]{7,64}", ref), job.known_revision
    if may_be_commit and known and known.startswith(ref):
        return None
    start_repository("sha1")
    # A commit is not among the refs, but any of them shows which hash function the repository uses.
    listed = git(online, "ls-remote", "origin", *([] if may_be_commit else [ref, ref + "^{}"])).splitlines()
    commits = {name: commit for commit, _, name in (line.partition("\t") for line in listed)}
    names = (ref, f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}")  # in git's own order
    if known and next(filter(None, map(commits.get, names)), None) == known:
        return None
    if any(ALGORITHMS.get(len(commit)) == "sha256" for commit in commits.values()):
        start_repository("sha256")
    try:
        git(online, "fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref)
        wanted = "FETCH_HEAD"
    except CorpusError as error:
        # An abbreviated commit can only be found in the whole history, and a plain web server sends nothing less.
        if not may_be_commit and "shallow" not in str(error):
            raise
        git(online, "fetch", "--quiet", "origin", *(["--tags"] if may_be_commit else [ref]))
        wanted = ref if may_be_commit else "FETCH_HEAD"
    try:
        commit = git(offline, "rev-parse", "--verify", wanted + "^{commit}").strip()
    except CorpusError as error:
        raise CorpusError(f"{job.source}: the repository has no such commit") from error
    _check_size(job, commit, offline)
    git(offline, "checkout", "--quiet", "--detach", commit)
    return Fetched("", commit, Folder(job.folder).own_licence())


def _check_size(job: Job, commit: str, environment: dict[str, str]) -> None:
    """A tiny repository can describe a huge tree, so the listing is cut short."""
    command, size = [*_GIT, "ls-tree", "-r", "-t", "--long", commit], 0
    with subprocess.Popen(command, cwd=job.folder, env=environment, stdout=subprocess.PIPE) as listing:
        for count, line in enumerate(listing.stdout or (), 1):
            size += int(field) if (field := line.split()[3]).isdigit() else 0
            if count > MAX_ARCHIVE_ENTRIES or size > MAX_EXPANDED:
                listing.kill()
                limit = f"{MAX_ARCHIVE_ENTRIES:,} files or {MAX_EXPANDED // MB:,} MB"
                raise CorpusError(f"{job.source}: larger than the limit of {limit}")
