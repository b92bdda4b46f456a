"""Web sessions: random and signed, so that the server keeps nothing for one and a visitor can't make one up."""

import hashlib
import hmac
import secrets


class Sessions:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def issue(self) -> str:
        return self._signed(secrets.token_hex(16))

    def chat(self, session: str) -> str | None:
        """The name of its chat, or None if this server didn't issue it. The name doesn't give the session away."""
        if not hmac.compare_digest(session.encode(), self._signed(session[:32]).encode()):
            return None
        return f"web:{hashlib.sha256(session.encode()).hexdigest()[:32]}"

    def _signed(self, nonce: str) -> str:
        return nonce + hmac.digest(self._key, f"session {nonce}".encode(), "sha256").hex()[:32]
