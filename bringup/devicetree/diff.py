"""Differences between two trees that mean something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bringup.devicetree.source import format_value
from bringup.devicetree.tree import Node, Tree

_BOOKKEEPING = re.compile(r"/__symbols__\b.*|.*:(linux,)?phandle")
# What U-Boot, OpenSBI and the Raspberry Pi's and Rockchip's loaders write on their way.
_BOOTLOADER = re.compile(
    r"/chosen\b.*|/memory(@[0-9a-f,]+)?(:.*)?|/:(memreserve|serial-number|name)|/(system|smbios)\b.*"
    r"|.*:(local-)?(mac|bd)-address|/reserved-memory/(mmode_resv|drm-logo|drm-cubic-lut|optee).*"
    r"|/display-subsystem/route/.*:(logo|video|overscan|bcsh|cubic_lut|post-csc),.*"
)
_REFERENCE = re.compile(
    r"memory-region|interrupt-parent|remote-endpoint|phy-handle|.*-supply|pinctrl-\d+"
)
_FIRST_CELL_REFERS = re.compile(
    r"iommus|clocks|resets|power-domains|dmas|phys|pwms|(.*-)?(?<!nr-)gpios"
)


@dataclass(frozen=True)
class Difference:
    """With no name, the node itself is added or removed. A missing side is None."""

    path: str
    name: str | None
    old: bytes | None
    new: bytes | None
    retarget: str = ""  # for a reference whose number stayed while its node changed

    @property
    def place(self) -> str:
        return self.path if self.name is None else f"{self.path}:{self.name}"

    @property
    def sign(self) -> str:
        return "+" if self.old is None else "-" if self.new is None else "~"

    def __str__(self) -> str:
        if self.name is None:
            return f"{self.sign} {self.path}"
        values = [
            format_value(self.name, value) if value else "(flag)"
            for value in (self.old, self.new)
            if value is not None
        ]
        return f"{self.sign} {self.path}: {self.name} = {self.retarget or ' -> '.join(values)}"


def diff_trees(old: Tree, new: Tree, *, booted: bool = False) -> list[Difference]:
    """Leaves out phandle numbers, and if one tree has been `booted`, the bootloader's changes."""
    comparison = _Comparison(old, new)
    differences = [*comparison.reservations(), *comparison.nodes(old.root, new.root)]
    if booted:
        differences = [d for d in differences if not _BOOTLOADER.fullmatch(d.place)]
        differences = _without_empty_reserved_memory(differences)
    return [d for d in differences if not _BOOKKEEPING.fullmatch(d.place)]


def _without_empty_reserved_memory(differences: list[Difference]) -> list[Difference]:
    """A bootloader makes the parent node too, if the file has none for its reservations."""
    is_new = any(d.place == "/reserved-memory" for d in differences)
    if is_new and not any(d.path.startswith("/reserved-memory/") for d in differences):
        return [d for d in differences if d.path != "/reserved-memory"]
    return differences


class _Comparison:
    def __init__(self, old: Tree, new: Tree) -> None:
        self._trees = old, new
        self._old_paths, self._new_paths = (
            {phandle: node.path for phandle, node in tree.phandles().items()}
            for tree in self._trees
        )

    def reservations(self) -> Iterator[Difference]:
        old, new = (
            b"".join(
                number.to_bytes(8, "big") for entry in sorted(tree.reservations) for number in entry
            )
            for tree in self._trees
        )
        if old != new:
            yield Difference("/", "memreserve", old or None, new or None)

    def nodes(self, old: Node | None, new: Node | None) -> Iterator[Difference]:
        nothing = Node("")
        path, left, right = (old or new or nothing).path, old or nothing, new or nothing
        if not (old and new):
            yield Difference(path, None, b"" if old else None, b"" if new else None)
        for name in left.properties | right.properties:
            before, after = left.properties.get(name), right.properties.get(name)
            if before == after:
                if retarget := self._retarget(name, left):
                    yield Difference(path, name, before, after, retarget)
            elif not (before and after and self._only_renumbered(before, after)):
                yield Difference(path, name, before, after)
        for name in left.children | right.children:
            yield from self.nodes(left.children.get(name), right.children.get(name))

    def _only_renumbered(self, before: bytes, after: bytes) -> bool:
        """A blob does not say which cells are references; two that lead to one path must be."""
        if len(before) != len(after) or len(before) % 4:
            return False
        for start in range(0, len(before), 4):
            old, new = (
                int.from_bytes(value[start : start + 4], "big") for value in (before, after)
            )
            if old != new and self._old_paths.get(old, "?") != self._new_paths.get(new):
                return False
        return True

    def _retarget(self, name: str, node: Node) -> str:
        if self._old_paths == self._new_paths:
            return ""
        count = (
            None if _REFERENCE.fullmatch(name) else 1 if _FIRST_CELL_REFERS.fullmatch(name) else 0
        )
        for cell in node.cells(name)[:count]:
            old, new = self._old_paths.get(cell), self._new_paths.get(cell)
            if old and new and old != new:
                return f"&{{{old}}} -> &{{{new}}}"
        return ""
