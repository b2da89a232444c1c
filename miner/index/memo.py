"""The last result of one question about some corpora, for as long as all that it rests on stays the same."""

import pickle
from typing import Generic, TypeVar

from apimine.corpora.files import digest
from apimine.index.scope import Scope, are_unchanged
from apimine.index.store import Store, pack

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """One value is kept for each question, so edits do not make the cache grow. `state` is what else it rests on."""

    def __init__(self, scope: Scope, question: object, state: object = ()) -> None:
        self.store = Store(*(corpus.location for corpus in scope.corpora))
        self._scope = scope
        self._shelf, self._key = "memo " + digest(question), digest(scope.fingerprint(), state)

    def get(self) -> Value | None:
        stored = self.store.get(self._shelf, self._key)
        consulted, value = pickle.loads(stored) if stored else ({}, None)
        return value if are_unchanged(consulted) else None

    def put(self, value: Value) -> None:
        self.store.put(self._shelf, [(self._key, pack(pickle.dumps((self._scope.consulted(), value))))], replace=True)
