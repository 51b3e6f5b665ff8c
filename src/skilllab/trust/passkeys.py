"""Passkeys. Each challenge is used once, expires, and is bound to one exact operation."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from skilllab.core.decision import fingerprint
from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.store import Workspace
from skilllab.store.ledger import Ledger
from skilllab.store.passkeys import Challenge, Key, Keyring

CHALLENGE_SECONDS = 120
NAME_LIMIT = 60
ENROL = {"do": "enrol"}


def removal(key: str) -> Json:
    return {"do": "remove", "key": key}


def reset_passkeys(workspace: Workspace) -> list[str]:
    """Forgets every passkey, for someone who has lost theirs, and gives their names."""
    ledger = Ledger(workspace)
    keyring = Keyring(ledger)
    try:
        keys = keyring.keys()
        for key in keys:
            keyring.remove(key, "terminal")
        return [key.name for key in keys]
    finally:
        ledger.close()


class Passkeys:
    """Every method blocks. Options and answers are in WebAuthn's JSON forms."""

    def __init__(self, ledger: Ledger, workspace_name: str) -> None:
        self._ledger = ledger
        self._keyring = Keyring(ledger)
        self._workspace_name = workspace_name

    def enrolled(self) -> list[Key]:
        return self._keyring.keys()

    def challenge(self, operation: Json, origin: str) -> Json:
        """What a browser at `origin` needs in order to sign for this operation."""
        from webauthn import generate_authentication_options
        from webauthn.helpers import base64url_to_bytes, options_to_json_dict, structs

        keys = self.enrolled()
        host = _host(origin)
        if not any(key.host == host for key in keys):
            hosts = " or ".join(sorted({key.host for key in keys}))
            raise UsageError(
                f"Your passkey works on {hosts}, and this page is on {host}. Open it there."
                if keys
                else "No passkey is enrolled. Enrol one in a notebook, under lab.decisions."
            )
        options = generate_authentication_options(
            rp_id=host,
            challenge=self._issue(operation, origin),
            timeout=CHALLENGE_SECONDS * 1000,
            allow_credentials=[
                structs.PublicKeyCredentialDescriptor(base64url_to_bytes(key.id))
                for key in keys
                if key.host == host
            ],
            user_verification=structs.UserVerificationRequirement.REQUIRED,
        )
        return options_to_json_dict(options)

    def authorize(self, operation: Json, assertion: Json, by: str) -> str:
        """Refuses, unless the assertion is for this operation or no passkey is enrolled.

        It gives the means of the decision for the log: the passkey, or else `by`.
        """
        keys = self.enrolled()
        if assertion is None and not keys:
            return by
        with self._refusing():
            if assertion is None:
                raise UsageError(
                    "A passkey is enrolled, so only it can do this. Use the card in lab.decisions. "
                    "If the passkey is lost, run `skilllab reset-passkey` in a terminal."
                )
            from webauthn import verify_authentication_response
            from webauthn.helpers import parse_authentication_credential_json

            signed = parse_authentication_credential_json(assertion)
            challenge, origin = self._redeem(signed.response.client_data_json, operation)
            key = next((key for key in keys if key.id == signed.id), None)
            if key is None:
                raise UsageError("That passkey is not enrolled in this workspace.")
            verified = verify_authentication_response(
                credential=signed,
                expected_challenge=challenge,
                expected_rp_id=key.host,
                expected_origin=origin,
                credential_public_key=key.public_key,
                credential_current_sign_count=key.uses,
                require_user_verification=True,
            )
        self._keyring.count_use(key, verified.new_sign_count)
        return f"passkey {key.name}"

    def begin_enrolment(self, origin: str, assertion: Json = None) -> Json:
        """What a browser needs in order to make a passkey. Any but the first needs an assertion."""
        from webauthn import generate_registration_options
        from webauthn.helpers import base64url_to_bytes, options_to_json_dict, structs

        keys = self.enrolled()
        self.authorize(ENROL, assertion, "button")
        options = generate_registration_options(
            rp_id=_host(origin),
            rp_name="skilllab",
            user_name=f"skilllab: {self._workspace_name}",
            challenge=self._issue(_joining(keys), origin),
            timeout=CHALLENGE_SECONDS * 1000,
            authenticator_selection=structs.AuthenticatorSelectionCriteria(
                user_verification=structs.UserVerificationRequirement.REQUIRED
            ),
            exclude_credentials=[
                structs.PublicKeyCredentialDescriptor(base64url_to_bytes(key.id)) for key in keys
            ],
        )
        return options_to_json_dict(options)

    def enrol(self, credential: Json, name: str = "") -> None:
        from webauthn import verify_registration_response
        from webauthn.helpers import bytes_to_base64url, parse_registration_credential_json

        keys = self.enrolled()
        with self._refusing():
            made = parse_registration_credential_json(credential)
            challenge, origin = self._redeem(made.response.client_data_json, _joining(keys))
            verified = verify_registration_response(
                credential=made,
                expected_challenge=challenge,
                expected_rp_id=_host(origin),
                expected_origin=origin,
                require_user_verification=True,
            )
        key = Key(
            bytes_to_base64url(verified.credential_id),
            name.strip()[:NAME_LIMIT] or f"Key {len(keys) + 1}",
            _host(origin),
            verified.credential_public_key,
            verified.sign_count,
        )
        self._keyring.add(key, "passkey" if keys else "button")

    def remove(self, id: str, assertion: Json) -> None:
        by = self.authorize(removal(id), assertion, "button")
        for key in self.enrolled():
            if key.id == id:
                self._keyring.remove(key, by)

    def _issue(self, operation: Json, origin: str) -> bytes:
        challenge = secrets.token_bytes(32)
        expires = time.time() + CHALLENGE_SECONDS
        self._keyring.issue(challenge.hex(), Challenge(fingerprint(operation), origin, expires))
        return challenge

    def _redeem(self, client_data: bytes, operation: Json) -> tuple[bytes, str]:
        """Uses up the challenge that was answered, whether or not the answer holds."""
        from webauthn.helpers import parse_client_data_json

        answered = parse_client_data_json(client_data).challenge
        challenge = self._keyring.take(answered.hex())
        if challenge is None:
            raise UsageError("That signature was used before, or never asked for. Try again.")
        if challenge.expires < time.time():
            raise UsageError("That signature has expired. Try again.")
        if challenge.operation != fingerprint(operation):
            raise UsageError("That signature is for another operation. Try again.")
        return answered, challenge.origin

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """Logs a refusal, and words the library's as one."""
        from webauthn.helpers.exceptions import WebAuthnException

        try:
            try:
                yield
            except (WebAuthnException, ValueError, TypeError) as error:
                raise UsageError(f"The passkey's answer is not valid: {error}") from None
        except UsageError as refusal:
            self._ledger.log("refused", detail=str(refusal))
            raise


def _joining(keys: list[Key]) -> Json:
    """An enrolment that was begun before another one ended is void."""
    return {"do": "join", "keys": [key.id for key in keys]}


def _host(origin: str) -> str:
    return urlsplit(origin).hostname or ""
