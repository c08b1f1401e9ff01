"""From an inventory host's variables to a Target."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from bringup.errors import InputError, did_you_mean
from bringup.inventory.target import Target, parse_address, parse_command, parse_port
from bringup.transport.process import LOCAL_COMMAND
from bringup.yamlfile import Keys, Tagged, YamlFile

T = TypeVar("T")

OUR_VARIABLES = (
    "bringup_board",
    "bringup_command",
    "bringup_console",
    "bringup_power_cycle",
    "bringup_runtime_dir",
)
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


@dataclass(frozen=True)
class Variable:
    value: Any
    file: YamlFile
    keys: Keys

    def error(self, message: str, fix: str | None = None) -> InputError:
        return self.file.error(self.keys, message, fix)


def refuse_misspelt(name: str, variable: Variable) -> None:
    """Other variables are Ansible's business; a slip in one of ours would go unnoticed."""
    if name.lower().startswith("bringup") and name not in OUR_VARIABLES:
        raise variable.error(f"unknown variable {name}{did_you_mean(name, OUR_VARIABLES)}")


def build_target(
    name: str, address: Target, variables: Mapping[str, Variable], profiles: Collection[str]
) -> Target:
    def read(parse: Callable[[str], T], *names: str) -> T | None:
        for key in names:
            if key in variables and variables[key].value is not None:
                return _parse_variable(key, variables[key], parse)
        return None

    def parse_profile(text: str) -> str:
        if text.lower() not in profiles:
            raise InputError(f"no board is called {text}{did_you_mean(text, profiles)}")
        return text.lower()

    host = read(parse_address, "ansible_host", "ansible_ssh_host") or address
    command = read(parse_command, "bringup_command") or read(
        _parse_connection, "ansible_connection"
    )
    return Target(
        name=name,
        host=host.host,
        user=read(str, "ansible_user", "ansible_ssh_user") or host.user,
        port=read(parse_port, "ansible_port", "ansible_ssh_port") or host.port or address.port,
        key_file=read(str, "ansible_ssh_private_key_file", "ansible_private_key_file"),
        password=read(str, "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
        sudo_password=read(str, "ansible_become_password", "ansible_become_pass"),
        use_sudo=read(_parse_boolean, "ansible_become") is not False,
        profile=read(parse_profile, "bringup_board"),
        command=command or (),
        runtime_dir=read(str, "bringup_runtime_dir"),
        power_cycle=read(parse_command, "bringup_power_cycle") or (),
        console=read(str, "bringup_console"),
    )


def _parse_variable(name: str, variable: Variable, parse: Callable[[str], T]) -> T:
    value = variable.value
    if not isinstance(value, str):
        raise variable.error(f"{name} takes one value, not a list or a mapping")
    if isinstance(value, Tagged) or "{{" in value:
        raise variable.error(f"{name} uses a vault or a template, which bringup does not evaluate")
    if "\n" in value.rstrip() or "\0" in value:
        raise variable.error(f"{name} must be one line of text")
    try:
        return parse(value.rstrip("\n"))
    except InputError as error:
        raise variable.error(f"{name}: {error}", error.fix) from error


def _parse_boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise InputError(f"{text!r} is neither true nor false")
    return _BOOLEANS[text.lower()]


def _parse_connection(text: str) -> tuple[str, ...]:
    plugin = text.lower().removeprefix("ansible.builtin.")
    if plugin not in ("local", "ssh", "paramiko", "paramiko_ssh", "smart"):
        raise InputError(
            f"bringup has no {text} connection", "Set bringup_command, such as: adb shell"
        )
    return LOCAL_COMMAND if plugin == "local" else ()
