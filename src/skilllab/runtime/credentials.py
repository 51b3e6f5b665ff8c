"""The secret values that one page must not give away. Each dict gives the name of a value."""

from collections.abc import Mapping

from skilllab.runtime.account import Account
from skilllab.runtime.inputs import environment_secrets
from skilllab.runtime.secrets import by_value


class Credentials:
    def __init__(self, lab_secrets: Mapping[str, str], account: Account) -> None:
        self.passwords: dict[int, str] = {}
        """What each password field was last given."""
        self.used: dict[str, str] = {}
        """Those that were inputs or arguments on this page."""
        self._lab_secrets = lab_secrets
        self._environment = by_value(environment_secrets())
        self._account = account

    @property
    def given(self) -> dict[str, str]:
        typed = dict.fromkeys(self.passwords.values(), "password")
        return typed | by_value(self._lab_secrets) | self.used

    @property
    def at_hand(self) -> dict[str, str]:
        """Those that were not given to the page here, and that it may show all the same."""
        return self._environment | self._account.tokens
