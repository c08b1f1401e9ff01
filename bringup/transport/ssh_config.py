"""The user's OpenSSH configuration, with the parts that Paramiko misreads put right."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bringup.errors import InputError
from bringup.files import read_limited
from bringup.text import decode_saved
from bringup.units import MIB

_MAX_INCLUDE_DEPTH = 16
_MAX_LINES = 200_000
_LINE = re.compile(r"(\w+)(?:\s*=\s*|\s+)(.+)")
_MATCH_WITH_VALUE = {"host", "originalhost", "user", "localuser", "exec"}
_EVERY_HOST = "Host *"
_NO_HOST = "Host !*"


@dataclass(frozen=True)
class _Include:
    condition: str  # the Host or Match line that it stands under
    lines: "list[str | _Include]"


class SshConfig:
    """Reads the file at once, but imports Paramiko only when a host is looked up."""

    def __init__(self, path: Path | None) -> None:
        self._path = path or Path.home() / ".ssh/config"
        self._line_count = 0
        self.hosts: list[str] = []  # names given in full, not patterns
        self._lines = self._read(self._path, 0) if path or self._path.is_file() else []

    def lookup(self, host: str, user: str | None = None) -> dict[str, Any]:
        lines = list(self._flatten(self._lines, host, user))
        return self._evaluate(lines, host, user)

    def _evaluate(self, lines: list[str], host: str, user: str | None) -> dict[str, Any]:
        import paramiko

        first = [f"User {user}"] if user else []
        try:
            return dict(paramiko.SSHConfig.from_text("\n".join(first + lines)).lookup(host))
        except (paramiko.SSHException, ValueError, KeyError) as error:
            raise InputError(f"{self._path}: {error}") from error

    def _flatten(self, lines: list[str | _Include], host: str, user: str | None) -> Iterator[str]:
        for line in lines:
            if isinstance(line, str):
                yield line
            elif "applies" in self._evaluate([line.condition, "Applies yes"], host, user):
                yield from self._flatten(line.lines, host, user)
                yield line.condition

    def _read(self, path: Path, depth: int) -> list[str | _Include]:
        if depth > _MAX_INCLUDE_DEPTH or self._line_count > _MAX_LINES:
            raise InputError(f"{path}: Include goes round in a circle")
        lines: list[str | _Include] = []
        condition = _EVERY_HOST
        for number, raw in enumerate(decode_saved(read_limited(path, MIB)).splitlines(), 1):
            self._line_count += 1
            line = raw.strip()
            if not line or line.startswith("#"):
                continue
            if not (match := _LINE.fullmatch(line)):
                raise InputError(f"{path}:{number}: expected a keyword and a value")
            keyword, value = match[1].lower(), match[2]
            if not keyword.endswith("command"):
                value = re.sub(r"\s+#[^\"]*$", "", value)
            try:
                words = shlex.split(value) if keyword in ("host", "match", "include") else []
            except ValueError as error:
                raise InputError(f"{path}:{number}: {error}") from error
            if keyword == "include":
                lines += [_Include(condition, self._read(p, depth + 1)) for p in _included(words)]
            elif keyword == "match":
                lines.append(condition := _match_line(words))
            elif keyword == "host":
                self.hosts += [word for word in words if not re.search(r"[*?!]", word)]
                lines.append(condition := f"Host {value}")
            else:
                lines.append(f"{keyword} {value}")
        return lines


def _included(patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        full = os.path.join(glob.escape(str(Path.home() / ".ssh")), os.path.expanduser(pattern))
        yield from (Path(name) for name in sorted(glob.glob(full)) if os.path.isfile(name))


def _match_line(words: list[str]) -> str:
    """Paramiko matches every host on a criterion that it does not know; we match none."""
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        criterion = word.lower()
        if criterion.lstrip("!") in _MATCH_WITH_VALUE:
            kept += [criterion, next(rest, "")]
        elif criterion in ("final", "canonical"):
            kept.append(criterion)
        elif criterion != "all":
            return _NO_HOST
    return f"Match {shlex.join(kept)}" if kept else _EVERY_HOST
