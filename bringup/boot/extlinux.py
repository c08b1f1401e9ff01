"""extlinux.conf, as U-Boot reads it."""

import posixpath
import re
from dataclasses import dataclass

from bringup.errors import InputError
from bringup.text import decode_saved

_SYNONYMS = {
    "linux": "kernel",
    "devicetree": "fdt",
    "devicetreedir": "fdtdir",
    "devicetree-overlay": "fdtoverlays",
}
_PATH_KEYWORDS = ("kernel", "initrd", "fdt", "fdtdir", "fdtoverlays")
_ENTRY_KEYWORDS = (*_PATH_KEYWORDS, "append", "ipappend", "kaslrseed", "localboot")


@dataclass(frozen=True)
class Entry:
    label: str
    settings: dict[str, str]  # with every path absolute

    def render(self) -> str:
        lines = (f"\t{keyword} {value}".rstrip() + "\n" for keyword, value in self.settings.items())
        return f"label {self.label}\n" + "".join(lines)


@dataclass(frozen=True)
class Extlinux:
    path: str  # as the bootloader names it
    content: bytes
    default: Entry

    def relocated(self) -> bytes:
        """The same file for another folder: relative paths start at the file's own."""
        lines = []
        for line in decode_saved(self.content).splitlines():
            keyword, value = _split(line)
            lines.append(
                f"\t{keyword} {_absolute(value, self.path)}" if keyword in _PATH_KEYWORDS else line
            )
        return "\n".join([*lines, ""]).encode()


def parse_extlinux(path: str, content: bytes) -> Extlinux:
    entries: list[Entry] = []
    default = None
    for line in decode_saved(content).splitlines():
        keyword, value = _split(line)
        if keyword == "include" or (keyword == "menu" and value.lower().startswith("include")):
            raise InputError(
                f"{path} includes another file, which bringup does not follow",
                "Name the tree with --dtb PATH.",
            )
        if keyword == "label":
            entries.append(Entry(value, {}))
        elif keyword in ("default", "ontimeout"):
            default = value
        elif keyword == "menu" and value.lower() == "default" and entries:
            default = entries[-1].label
        elif keyword in _ENTRY_KEYWORDS and entries:
            entries[-1].settings[keyword] = (
                _absolute(value, path) if keyword in _PATH_KEYWORDS else value
            )
    if not entries:
        raise InputError(f"{path} has no label to boot")
    return Extlinux(
        path, content, next((entry for entry in entries if entry.label == default), entries[0])
    )


def _split(line: str) -> tuple[str, str]:
    keyword, value = [*line.split(None, 1), "", ""][:2]
    return _SYNONYMS.get(keyword.lower(), keyword.lower()), value.strip()


def _absolute(paths: str, config_path: str) -> str:
    def absolute(match: re.Match[str]) -> str:
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(config_path), match[0]))
        return match[0] if match[0].startswith("/") else joined

    return re.sub(r"\S+", absolute, paths)
