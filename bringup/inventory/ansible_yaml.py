"""Reads an inventory in Ansible's YAML format."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bringup.errors import InputError, did_you_mean
from bringup.inventory.target import Target, parse_address
from bringup.inventory.variables import Variable, build_target, refuse_misspelt
from bringup.yamlfile import Keys, YamlFile

_SECTIONS = ("hosts", "vars", "children")
_EXAMPLE = "An inventory looks like: all: {hosts: {duos: {ansible_host: 192.0.2.10}}}"


@dataclass(frozen=True)
class Inventory:
    path: Path
    hosts: dict[str, Target] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)  # with their children's hosts


@dataclass
class _Group:
    parents: set[str] = field(default_factory=set)
    variables: dict[str, Variable] = field(default_factory=dict)


@dataclass
class _Host:
    address: Target
    groups: set[str] = field(default_factory=set)
    variables: dict[str, Variable] = field(default_factory=dict)


def read_inventory(file: YamlFile, profiles: Collection[str]) -> Inventory:
    return _Reader(file).read(profiles)


class _Reader:
    def __init__(self, file: YamlFile) -> None:
        self._file = file
        self._groups = {"all": _Group()}
        self._hosts: dict[str, _Host] = {}
        self._depths = {"all": 0}

    def read(self, profiles: Collection[str]) -> Inventory:
        for name, body in self._mapping(self._file.data, (), "groups").items():
            self._read_group(name, body, (name,), "all")
        inventory = Inventory(self._file.path, groups={name: [] for name in self._groups})
        for name in self._groups:
            self._depth(name, ())
        for name, host in self._hosts.items():
            variables: dict[str, Variable] = {}
            # Ansible's order: parents before children, then by name, and the host's own last.
            for group in sorted(self._ancestry(host.groups), key=lambda g: (self._depths[g], g)):
                variables |= self._groups[group].variables
                inventory.groups[group].append(name)
            variables |= host.variables
            inventory.hosts[name] = build_target(name, host.address, variables, profiles)
        return inventory

    def _read_group(self, name: str, body: Any, keys: Keys, parent: str) -> None:
        group = self._groups.setdefault(name, _Group())
        if (name, parent) != ("all", "all"):
            group.parents.add(parent)
        sections = self._mapping(body, keys, "hosts, vars or children")
        for key in sections:
            if key not in _SECTIONS:
                message = f"group {name} takes hosts, vars and children, not {key}"
                raise self._file.error(
                    (*keys, key), message + did_you_mean(key, _SECTIONS), _EXAMPLE
                )
        group.variables |= self._variables(sections.get("vars"), (*keys, "vars"))
        for host, variables in self._members(sections, keys, "hosts").items():
            self._read_host(host, variables, (*keys, "hosts", host), name)
        for child, child_body in self._members(sections, keys, "children").items():
            self._read_group(child, child_body, (*keys, "children", child), name)

    def _read_host(self, entry: str, variables: Any, keys: Keys, group: str) -> None:
        try:
            address = parse_address(entry)
        except InputError as error:
            raise self._file.error(keys, str(error)) from error
        host = self._hosts.setdefault(address.host if address.port else entry, _Host(address))
        host.groups.add(group)
        host.variables |= self._variables(variables, keys)

    def _variables(self, data: Any, keys: Keys) -> dict[str, Variable]:
        variables = {}
        for name, value in self._mapping(data, keys, "variables").items():
            variables[name] = Variable(value, self._file, (*keys, name))
            refuse_misspelt(name, variables[name])
        return variables

    def _members(self, sections: dict[str, Any], keys: Keys, section: str) -> dict[str, Any]:
        data = sections.get(section)
        if isinstance(data, str):
            return {data: None}
        return self._mapping(data, (*keys, section), "names, each followed by a colon")

    def _mapping(self, data: Any, keys: Keys, expected: str) -> dict[str, Any]:
        if not isinstance(data, dict | None):
            raise self._file.error(keys, f"expected a mapping of {expected}", _EXAMPLE)
        return data or {}

    def _depth(self, name: str, below: tuple[str, ...]) -> int:
        if name in below or (name == "all" and self._groups[name].parents):
            raise InputError(f"{self._file.path}: group {name} contains itself")
        if name not in self._depths:
            parents = self._groups[name].parents
            self._depths[name] = 1 + max(self._depth(parent, (*below, name)) for parent in parents)
        return self._depths[name]

    def _ancestry(self, groups: set[str]) -> set[str]:
        found, unvisited = set(), set(groups)
        while unvisited:
            found.add(name := unvisited.pop())
            unvisited |= self._groups[name].parents - found
        return found
