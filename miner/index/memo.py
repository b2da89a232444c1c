"""The last result of one question, for as long as all that it rests on stays the same."""

import pickle
from typing import Generic, Self, TypeVar

from apimine.corpora.files import are_unchanged, digest
from apimine.index.scope import Scope
from apimine.index.store import Store, pack

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """One value is kept for each question, so edits do not make the cache grow.

    It rests on `state`, and on the files outside the corpora whose stamps are in `consulted` when it is put.
    """

    def __init__(self, store: Store, question: object, state: object, consulted: dict[str, str]) -> None:
        self.store, self._consulted = store, consulted
        self._shelf, self._key = "memo " + digest(question), digest(state)

    @classmethod
    def of(cls, scope: Scope, question: object, state: object = ()) -> Self:
        """For a question about all the corpora."""
        store = Store(*(corpus.location for corpus in scope.corpora))
        return cls(store, question, (scope.fingerprint(), state), scope.consulted)

    def get(self) -> Value | None:
        stored = self.store.get(self._shelf, self._key)
        consulted, value = pickle.loads(stored) if stored else ({}, None)
        if not are_unchanged(consulted):
            return None
        self._consulted.update(consulted)
        return value

    def put(self, value: Value) -> None:
        self.store.put(self._shelf, [(self._key, pack(pickle.dumps((self._consulted, value))))], replace=True)
