"""Where the inventory lives, and adding a board to it."""

import os
import textwrap
from collections.abc import Collection, Mapping
from pathlib import Path

import platformdirs
import yaml

from bringup.errors import InputError
from bringup.files import read_limited, write_atomically
from bringup.inventory.ansible_yaml import Inventory, read_inventory
from bringup.text import decode_saved
from bringup.yamlfile import MAX_FILE_BYTES, load_yaml, parse_yaml

INVENTORY_VARIABLE = "BRINGUP_INVENTORY"


def named_inventory(option: Path | None) -> Path | None:
    from_environment = os.environ.get(INVENTORY_VARIABLE)
    return option or (Path(from_environment) if from_environment else None)


def default_inventory() -> Path:
    """Never in the current folder: an inventory can name commands to run."""
    return platformdirs.user_config_path("bringup") / "inventory.yaml"


def load_inventory(option: Path | None, profiles: Collection[str]) -> Inventory:
    path = named_inventory(option)
    if path is None and not default_inventory().exists():
        return Inventory(default_inventory())
    return read_inventory(load_yaml(path or default_inventory()), profiles)


def add_host(
    path: Path, name: str, variables: Mapping[str, object], profiles: Collection[str]
) -> None:
    """Inserts lines and leaves the rest alone: dumping the YAML again would drop comments."""
    saved = decode_saved(read_limited(path, MAX_FILE_BYTES)) if path.exists() else ""
    text = saved.replace("\r\n", "\n")
    file = parse_yaml(text, path)
    before = read_inventory(file, profiles)
    if name in before.hosts or name in before.groups or name in ("local", "all"):
        raise InputError(f"The name {name} is taken in {path}", "Pick another, or edit that file.")

    entry: dict[str, object] = {"all": {"hosts": {name: dict(variables)}}}
    lines = text.removesuffix("\n").split("\n") if text else []
    position, indent, node = len(lines), 0, file.root
    for key in ("all", "hosts"):
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if not (pair := next((pair for pair in pairs if pair[0].value == key), None)):
            break
        node, position = pair[1], pair[0].start_mark.line + 1
        is_block = isinstance(node, yaml.MappingNode) and node.value
        indent = node.value[0][0].start_mark.column if is_block else pair[0].start_mark.column + 2
        entry = entry[key]  # type: ignore[assignment]
    block = textwrap.indent(yaml.safe_dump(entry, sort_keys=False, width=1000), " " * indent)
    changed = "\n".join([*lines[:position], block.rstrip("\n"), *lines[position:], ""])

    try:
        hosts = read_inventory(parse_yaml(changed, path), profiles).hosts
    except InputError:
        hosts = {}
    if hosts.pop(name, None) is None or hosts != before.hosts:
        flow = yaml.safe_dump({name: dict(variables)}, default_flow_style=None, width=1000).strip()
        raise InputError(
            f"{path} is laid out in a way that bringup cannot safely extend",
            f"Add this under all: hosts: yourself: {flow}",
        )
    newline = "\r\n" if "\r\n" in saved else "\n"
    write_atomically(path, changed.replace("\n", newline).encode(), new_mode=0o600)
