"""Adds and opens stored corpora, for the tests of each kind of source."""

from apimine.corpora import manage
from apimine.corpora.defaults import ALL_STORED, choose
from apimine.corpora.sources.base import Progress


def add(source, **options):
    (outcome,) = manage.add([source], Progress(), **options)
    return outcome.record


def update():
    return [outcome.status for outcome in manage.update([], Progress())]


def stored():
    return choose([ALL_STORED])


class Notes(Progress):
    def __init__(self):
        self.heard = []

    def note(self, message):
        self.heard.append(message)
