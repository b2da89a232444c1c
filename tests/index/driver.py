"""The command line under conditions that a test sets in the environment, with batches small enough to need workers."""

import itertools
import multiprocessing
import os
import resource
import signal
import sqlite3

from apimine.cli import main
from apimine.index import builder, invalidation, scanning, uses


def die_at(statement):
    """Kills this process just before that SQL statement, with earlier pages of its transaction already written."""
    connect, count = sqlite3.connect, itertools.count()

    def doomed(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")
        connection.set_trace_callback(lambda _: next(count) == statement and os.kill(os.getpid(), signal.SIGKILL))
        return connection

    sqlite3.connect = doomed


if __name__ == "__main__":
    builder._CHUNK_BYTES = invalidation._READ_BYTES = scanning._SCAN_BYTES = scanning._PARSE_BYTES = 2000
    uses._LEAST_BATCH = 2000
    builder._SAVE_SECONDS = 0
    multiprocessing.set_start_method(os.environ.get("START_METHOD"))
    if statement := os.environ.get("DIE_AT"):
        die_at(int(statement))
    if size := os.environ.get("DISK_SIZE"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    main()
