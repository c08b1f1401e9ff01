"""Values for shell completion, which must stay silent about a broken file."""

from contextlib import suppress

from bringup.diagnosis.catalogue import load_catalogue
from bringup.diagnosis.chain import every_check
from bringup.errors import BringupError
from bringup.inventory.store import load_inventory
from bringup.transport.ssh_config import SshConfig


def complete_targets(incomplete: str) -> list[str]:
    names = ["local"]
    with suppress(BringupError):
        names += SshConfig(None).hosts
    with suppress(BringupError):
        inventory = load_inventory(None, load_catalogue().profiles)
        names += [*inventory.hosts, *(name for name, hosts in inventory.groups.items() if hosts)]
    return [name for name in dict.fromkeys(names) if name.startswith(incomplete)]


def complete_boards(incomplete: str) -> list[str]:
    return [name for name in load_catalogue().profiles if name.startswith(incomplete)]


def complete_checks(incomplete: str) -> list[str]:
    return [name for name in every_check(load_catalogue()) if name.startswith(incomplete)]
