"""Device tree source text. pyfdt's own is wrong for bytes over 0x7f and for quotes."""

import re

from bringup.devicetree.tree import Node, Tree

_STRINGS = re.compile(rb"(?:[ -~]+\0)+")
# Four bytes can be a number and a string at once; these names are known to hold numbers.
_NUMERIC_NAME = re.compile(
    r"reg|size|alignment|(.*[-,])?(phandle|ranges|hz|frequency|rates?|microvolt|size)|#.*"
)


def format_value(name: str, value: bytes) -> str:
    could_be_cells = len(value) % 4 == 0
    if _STRINGS.fullmatch(value) and not (could_be_cells and _NUMERIC_NAME.fullmatch(name)):
        strings = value[:-1].decode().replace("\\", "\\\\").replace('"', '\\"').split("\0")
        return ", ".join(f'"{string}"' for string in strings)
    if value == b"\0":
        return '""'
    if could_be_cells:
        cells = (int.from_bytes(value[i : i + 4], "big") for i in range(0, len(value), 4))
        return "<" + " ".join(map(hex, cells)) + ">"
    return f"[{value.hex(' ')}]"


def format_property(name: str, value: bytes) -> str:
    return f"{name} = {format_value(name, value)}" if value else name


def cite(node: Node, name: str) -> str:
    """One line of evidence, such as `/reserved-memory/ion: size = <0x0 0x0>`."""
    if name not in node.properties:
        return f"{node.path}: no {name} property"
    return f"{node.path}: {format_property(name, node.properties[name])}"


def format_node(node: Node, depth: int = 0) -> str:
    indent = "\t" * depth
    lines = [f"{indent}{node.name or '/'} {{"]
    lines += [f"{indent}\t{format_property(*item)};" for item in node.properties.items()]
    for child in node.children.values():
        lines += [""] * (len(lines) > 1) + [format_node(child, depth + 1)]
    return "\n".join([*lines, f"{indent}}};"])


def format_tree(tree: Tree) -> str:
    """Source that dtc compiles back to the same tree."""
    reservations = "".join(
        f"/memreserve/ {start:#x} {size:#x};\n" for start, size in tree.reservations
    )
    return f"/dts-v1/;\n\n{reservations}{format_node(tree.root)}\n"
