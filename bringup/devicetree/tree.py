"""A device tree in memory. Values stay bytes, because a blob does not record their types."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field


def pack_cells(*cells: int) -> bytes:
    return struct.pack(f">{len(cells)}I", *cells)


def pack_strings(*strings: str) -> bytes:
    return b"".join(string.encode() + b"\0" for string in strings)


@dataclass(eq=False)
class Node:
    name: str
    parent: "Node | None" = field(default=None, repr=False)
    properties: dict[str, bytes] = field(default_factory=dict)
    children: "dict[str, Node]" = field(default_factory=dict)

    @property
    def path(self) -> str:
        return f"{self.parent.path.rstrip('/')}/{self.name}" if self.parent else "/"

    @property
    def is_enabled(self) -> bool:
        return self.strings("status")[:1] in ([], ["okay"], ["ok"])

    @property
    def phandle(self) -> int | None:
        return self.cell("phandle") or self.cell("linux,phandle")

    def strings(self, name: str) -> list[str]:
        value = self.properties.get(name)
        return value.removesuffix(b"\0").decode(errors="replace").split("\0") if value else []

    def cells(self, name: str) -> tuple[int, ...]:
        value = self.properties.get(name, b"")
        return struct.unpack_from(f">{len(value) // 4}I", value)

    def cell(self, name: str) -> int | None:
        return self.cells(name)[0] if len(self.properties.get(name, b"")) == 4 else None

    def child(self, name: str) -> "Node":
        """The child of that name, made if need be."""
        if name not in self.children:
            self.children[name] = Node(name, self)
        return self.children[name]

    def walk(self) -> "Iterator[Node]":
        unvisited = [self]
        while unvisited:
            yield (node := unvisited.pop())
            unvisited += reversed(node.children.values())


@dataclass(eq=False)
class Tree:
    root: Node = field(default_factory=lambda: Node(""))
    reservations: list[tuple[int, int]] = field(default_factory=list)  # /memreserve/
    boot_cpu: int = 0
    padding_bytes: int = 0  # room that a bootloader may count on

    @property
    def model(self) -> str:
        return " ".join(self.root.strings("model"))

    def find(self, path: str) -> Node | None:
        """A name may leave out its unit address where that leaves no doubt."""
        node = self.root
        for name in filter(None, path.split("/")):
            if name in node.children:
                node = node.children[name]
                continue
            similar = [c for c in node.children.values() if c.name.partition("@")[0] == name]
            if len(similar) != 1:
                return None
            node = similar[0]
        return node

    def compatible_with(self, compatible: str) -> list[Node]:
        return [node for node in self.root.walk() if compatible in node.strings("compatible")]

    def phandles(self) -> dict[int, Node]:
        return {phandle: node for node in self.root.walk() if (phandle := node.phandle)}
