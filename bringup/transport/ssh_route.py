"""From a target and the SSH configuration to the hosts that lie on the way to it."""

import getpass
import os
from dataclasses import dataclass
from pathlib import Path

from bringup.errors import InputError
from bringup.inventory.target import Target, parse_address
from bringup.transport.ssh_config import SshConfig

_MAX_HOPS = 8
_CONNECT_TIMEOUT_S = 15.0


@dataclass(frozen=True)
class Hop:
    host: str
    port: int
    user: str
    key_files: tuple[Path, ...]
    identities_only: bool
    host_key_name: str
    known_hosts_files: tuple[Path, ...]
    accept_new_host_key: bool
    connect_timeout_s: float
    proxy_command: str | None

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == 22 else f"{host}:{self.port}"


def plan_route(target: Target, config: SshConfig, depth: int = 0) -> list[Hop]:
    """Gateways first, the target last."""
    if depth > _MAX_HOPS:
        raise InputError(f"ProxyJump for {target.host} goes round in a circle")
    hop, jumps = _look_up(target, config)
    if not jumps:
        return [hop]
    # As in ssh, only the first gateway is reached by a ProxyJump of its own.
    later = [_look_up(jump, config)[0] for jump in jumps[1:]]
    return [*plan_route(jumps[0], config, depth + 1), *later, hop]


def _look_up(target: Target, config: SshConfig) -> tuple[Hop, list[Target]]:
    settings = config.lookup(target.host, target.user)

    def number(keyword: str, default: float) -> int:
        value = settings.get(keyword.lower(), str(int(default)))
        if not (value.isdecimal() and int(value) < 65536):
            raise InputError(f"SSH config for {target.host}: {keyword} {value} is not valid")
        return int(value)

    def is_on(keyword: str) -> bool:
        return settings.get(keyword, "").lower() in ("yes", "true")

    host, port = settings["hostname"], target.port or number("Port", 22)
    key_files = [*filter(None, [target.key_file]), *settings.get("identityfile", [])]
    known_hosts = settings.get("userknownhostsfile", "~/.ssh/known_hosts").split()
    known_hosts += settings.get("globalknownhostsfile", "/etc/ssh/ssh_known_hosts").split()
    hop = Hop(
        host=host,
        port=port,
        user=settings.get("user") or getpass.getuser(),
        key_files=tuple(Path(os.path.expanduser(name)) for name in key_files),
        identities_only=is_on("identitiesonly"),
        host_key_name=settings.get("hostkeyalias") or (host if port == 22 else f"[{host}]:{port}"),
        known_hosts_files=tuple(
            Path(os.devnull if name == "none" else os.path.expanduser(name)) for name in known_hosts
        ),
        accept_new_host_key=not is_on("stricthostkeychecking"),
        connect_timeout_s=number("ConnectTimeout", 0) or _CONNECT_TIMEOUT_S,
        proxy_command=settings.get("proxycommand"),
    )
    jumps = settings.get("proxyjump", "none")
    names = [] if jumps.lower() == "none" else jumps.split(",")
    # "Host *" with a ProxyJump also covers the gateway itself.
    return hop, [jump for name in names if (jump := parse_address(name)).host != target.host]
