"""Host keys, as OpenSSH's `accept-new` treats them. Fabric by itself accepts any key."""

import base64
import fnmatch
import hmac
import shlex
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import paramiko

from bringup.errors import LinkError
from bringup.text import decode_saved

_writing = threading.Lock()


@dataclass(frozen=True)
class _Entry:
    path: Path
    line: int
    revoked: bool
    key_type: str
    key_base64: str


class KnownHosts(paramiko.MissingHostKeyPolicy):
    """Paramiko is given no keys, so it asks this policy about every host."""

    def __init__(self, name: str, files: Sequence[Path], accept_new: bool) -> None:
        self._name, self._files, self._accept_new = name.lower(), files, accept_new
        self._entries = [entry for path in files for entry in _read_entries(path, self._name)]

    def prefer_known_types(self, key_types: Sequence[str]) -> list[str]:
        """Asks a board that has several keys for one that we can check."""
        known = {entry.key_type for entry in self._entries if not entry.revoked}
        if "ssh-rsa" in known:
            known |= {"rsa-sha2-256", "rsa-sha2-512"}
        return sorted(key_types, key=lambda key_type: key_type not in known)

    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        same = [entry for entry in self._entries if entry.key_base64 == key.get_base64()]
        trusted = [entry for entry in self._entries if not entry.revoked]
        if revoked := next((entry for entry in same if entry.revoked), None):
            raise LinkError(
                f"The host key of {self._name} is revoked in {revoked.path}:{revoked.line}"
            )
        if same:
            return
        if trusted:
            old = trusted[0]
            forget = shlex.join(["ssh-keygen", "-R", self._name, "-f", str(old.path)])
            raise LinkError(
                f"The host key of {self._name} has changed: it is now {key.fingerprint}, not the "
                f"one in {old.path}:{old.line}. Either the board was reflashed, or another "
                "machine is answering",
                f"After a reflash, forget the old key: {forget}",
            )
        if not self._accept_new:
            raise LinkError(
                f"The host key of {self._name} is new, and StrictHostKeyChecking is on",
                f"Check that it is {key.fingerprint}, then add it to known_hosts.",
            )
        self._remember(key)

    def _remember(self, key: paramiko.PKey) -> None:
        # Like ssh, carry on when the home folder is read-only.
        with _writing, suppress(OSError, IndexError):
            path = self._files[0]
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            unfinished = path.is_file() and path.read_bytes()[-1:] not in (b"", b"\n")
            with path.open("a") as file:
                file.write(
                    "\n" * unfinished + f"{self._name} {key.get_name()} {key.get_base64()}\n"
                )


def _read_entries(path: Path, name: str) -> Iterator[_Entry]:
    """Paramiko's reader raises on @-markers and ignores wildcards."""
    try:
        text = decode_saved(path.read_bytes())
    except FileNotFoundError:
        return
    except OSError as error:
        raise LinkError(f"Cannot check the host key: {path}: {error.strerror}") from error
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split()
        marker = fields.pop(0) if fields and fields[0].startswith("@") else ""
        if len(fields) >= 3 and marker in ("", "@revoked") and _names_host(fields[0], name):
            yield _Entry(path, number, marker == "@revoked", fields[1], fields[2])


def _names_host(field: str, name: str) -> bool:
    if field.startswith("|1|"):
        try:
            salt, digest = map(base64.b64decode, field[3:].split("|"))
        except ValueError:
            return False
        return hmac.digest(salt, name.encode(), "sha1") == digest
    matching = [
        pattern
        for pattern in field.lower().split(",")
        if fnmatch.fnmatchcase(name, pattern.lstrip("!").replace("[", "[[]"))
    ]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)
