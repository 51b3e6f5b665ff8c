"""Authenticators: Chromium's virtual one, and one in software for tests with no browser."""

import hashlib
import json
import secrets

import cbor2
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from webauthn.helpers import bytes_to_base64url as encoded

PRESENT, VERIFIED, ATTESTED = 0x01, 0x04, 0x40


class VirtualAuthenticator:
    """Plugged into a Playwright page. It confirms every prompt."""

    def __init__(self, tab):
        self._devtools = tab.context.new_cdp_session(tab)
        self._devtools.send("WebAuthn.enable")
        options = {
            "protocol": "ctap2",
            "transport": "internal",
            "hasResidentKey": True,
            "hasUserVerification": True,
            "isUserVerified": True,
        }
        self._it = self._devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def verifies_user(self, verifies):
        self._devtools.send("WebAuthn.setUserVerified", self._it | {"isUserVerified": verifies})

    def unplug(self):
        self._devtools.send("WebAuthn.removeVirtualAuthenticator", self._it)
        self._devtools.detach()


class SoftAuthenticator:
    """One P-256 key, and the browser around it. Like a synced passkey, it counts no uses."""

    def __init__(self, origin="http://localhost:8888"):
        self.origin = origin
        self.id = secrets.token_bytes(16)
        self.key = ec.generate_private_key(ec.SECP256R1())

    def create(self, options):
        point = self.key.public_key().public_numbers()
        public = {1: 2, 3: -7, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)}
        data = self._data(options["rp"]["id"], PRESENT | VERIFIED | ATTESTED)
        data += bytes(16) + len(self.id).to_bytes(2) + self.id + cbor2.dumps(public)
        return self._credential(
            clientDataJSON=self._client("webauthn.create", options, self.origin),
            attestationObject=cbor2.dumps({"fmt": "none", "attStmt": {}, "authData": data}),
        )

    def sign(self, options, origin=None, verified=True):
        client = self._client("webauthn.get", options, origin or self.origin)
        data = self._data(options["rpId"], PRESENT | VERIFIED * verified)
        signature = self.key.sign(data + hashlib.sha256(client).digest(), ec.ECDSA(hashes.SHA256()))
        return self._credential(clientDataJSON=client, authenticatorData=data, signature=signature)

    def _data(self, host, flags):
        return hashlib.sha256(host.encode()).digest() + bytes([flags]) + bytes(4)

    def _client(self, kind, options, origin):
        fields = {"type": kind, "challenge": options["challenge"], "origin": origin}
        return json.dumps(fields).encode()

    def _credential(self, **response):
        return {
            "id": encoded(self.id),
            "rawId": encoded(self.id),
            "type": "public-key",
            "response": {name: encoded(value) for name, value in response.items()},
        }
