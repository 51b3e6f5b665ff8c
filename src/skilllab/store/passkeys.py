"""Enrolled passkeys' public halves, and the challenges that wait for an answer."""

import time
from typing import NamedTuple

from skilllab.store.ledger import Ledger


class Key(NamedTuple):
    id: str
    name: str
    host: str
    """The host name on which it was made, and on which alone it works."""
    public_key: bytes
    uses: int
    """The authenticator's own count, which gives a copied key away."""


class Challenge(NamedTuple):
    operation: str
    """The fingerprint of the one thing that an answer allows."""
    origin: str
    expires: float


class Keyring:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def keys(self) -> list[Key]:
        return [Key(*row) for row in self._ledger.query("SELECT * FROM passkeys ORDER BY rowid")]

    def add(self, key: Key, by: str) -> None:
        with self._ledger.transaction():
            self._ledger.change("INSERT OR REPLACE INTO passkeys VALUES (?, ?, ?, ?, ?)", *key)
            self._ledger.log("passkey enrolled", by=by, detail=key.name)

    def count_use(self, key: Key, uses: int) -> None:
        self._ledger.change("UPDATE passkeys SET uses = ? WHERE id = ?", uses, key.id)

    def remove(self, key: Key, by: str) -> None:
        """Challenges go too, as one may have been issued on this key's word."""
        with self._ledger.transaction():
            self._ledger.change("DELETE FROM passkeys WHERE id = ?", key.id)
            self._ledger.change("DELETE FROM challenges")
            self._ledger.log("passkey removed", by=by, detail=key.name)

    def issue(self, text: str, challenge: Challenge) -> None:
        with self._ledger.transaction():
            self._ledger.change("DELETE FROM challenges WHERE expires < ?", time.time() - 3600)
            self._ledger.change("INSERT INTO challenges VALUES (?, ?, ?, ?)", text, *challenge)

    def take(self, text: str) -> Challenge | None:
        """Gives a challenge once."""
        with self._ledger.transaction():
            where = "FROM challenges WHERE challenge = ?"
            found = self._ledger.query(f"SELECT operation, origin, expires {where}", text)
            self._ledger.change(f"DELETE {where}", text)
        return Challenge(*found[0]) if found else None
