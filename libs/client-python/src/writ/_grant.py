"""A grant with its private key, and the file in which the CLI keeps the two."""

import hashlib
import os
import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ._errors import InvalidInput
from ._json import dumps, loads
from ._signing import PrivateKey, import_key, private_jwk, sign

_REQUEST_BYTES = 256 * 1024
_REQUEST_ID = re.compile("[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,256}")


@dataclass(frozen=True)
class Signed:
    """A request's exact bytes. Sending them any number of times causes one effect at most."""

    request_id: str
    payload: bytes = field(repr=False)
    signature: str = field(repr=False)


@dataclass(frozen=True)
class Grant:
    """An agent's authority for one task. Whoever holds it can act, so its key is in no repr and no error."""

    id: str
    task: str
    details: Mapping[str, Any] = field(repr=False, compare=False)
    """The grant as Writ gave it: `expiresAt`, `permissions` and the rest."""
    _key: PrivateKey = field(repr=False, compare=False)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Grant":
        """Reads a file that `save`, `writ tasks create` or `writ delegate` wrote."""
        content = Path(path).read_bytes()
        # A parser's error holds its input, and so the key. It must not become this error's context.
        with suppress(ValueError, LookupError, TypeError, RecursionError, ArithmeticError):
            file = loads(content)
            grant = file["grant"]
            if isinstance(grant["id"], str) and isinstance(grant["task"], str):
                return Grant(grant["id"], grant["task"], grant, import_key(file["key"]))
        raise InvalidInput(
            f"{os.fspath(path)} is not a grant file: it must be JSON with grant.id, grant.task, "
            "and a private JWK on Ed25519 or P-256 as key"
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a new file that only its owner can read. One that exists may hold a key, and is kept."""
        content = dumps({"grant": self.details, "key": private_jwk(self._key)})
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{content}\n".encode())

    @property
    def _salt(self) -> str:
        """Auditors see request ids. With this in one, it cannot be tested against guesses at a redacted argument."""
        return hashlib.sha256(f"request ids {self.id} {private_jwk(self._key)['d']}".encode()).hexdigest()

    def sign(
        self, type: str, data: Mapping[str, object], request_id: str | None = None, time: str | None = None
    ) -> Signed:
        """Any request, as a signed CloudEvent."""
        request_id = str(uuid.uuid4()) if request_id is None else request_id
        if not _REQUEST_ID.fullmatch(request_id):
            raise InvalidInput("a request id must be one line of 1 to 256 characters")
        time = time or datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        envelope = {"specversion": "1.0", "type": type, "id": request_id, "source": "/writ-client"}
        payload = dumps({**envelope, "time": time, "data": data}).encode()
        if len(payload) > _REQUEST_BYTES:
            raise InvalidInput(
                f"the request has {len(payload)} bytes, and may be no larger than {_REQUEST_BYTES} (256 KiB)"
            )
        return Signed(request_id, payload, sign(self._key, self.id, payload))
