"""SSH: Fabric opens connections and gateways, raw Paramiko channels carry exact bytes."""

import errno
import select
import socket
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import fabric
import paramiko

from bringup.deadline import Deadline
from bringup.errors import LinkError
from bringup.transport.base import Chunk, describe_freeze
from bringup.transport.host_keys import KnownHosts
from bringup.transport.secrets import environment_without_secrets
from bringup.transport.ssh_login import Login, PasswordWantedError
from bringup.transport.ssh_route import Hop

_OLD_SERVER_FIX = (
    "Use the system's client: --via 'ssh -o HostKeyAlgorithms=+ssh-rsa "
    "-o PubkeyAcceptedAlgorithms=+ssh-rsa -p {port} {user}@{host}'"
)
_CHANNEL_ATTEMPTS = 4
_LINK_FAILURES = (paramiko.SSHException, OSError, EOFError)


class _Watchdog:
    """Paramiko can block on a frozen link whatever its timeouts; only closing the socket helps."""

    def __init__(self, deadline: Deadline, cut_link: Callable[[], None]) -> None:
        self.fired = False
        self._cancelled = threading.Event()
        threading.Thread(target=self._watch, args=(deadline, cut_link), daemon=True).start()

    def _watch(self, deadline: Deadline, cut_link: Callable[[], None]) -> None:
        with suppress(KeyboardInterrupt):
            while remaining_s := deadline.remaining_s:
                if self._cancelled.wait(min(remaining_s, 0.5)):
                    return
        self.fired = True
        cut_link()

    def cancel(self) -> None:
        self._cancelled.set()


class _QuietTransport(paramiko.Transport):
    def run(self) -> None:
        """On ending, this thread closes its channel through the gateway, which may be gone."""
        with suppress(*_LINK_FAILURES):
            super().run()


class SshTransport:
    def __init__(self, route: Sequence[Hop], password: str | None, deadline: Deadline) -> None:
        """The password is for the last hop alone; gateways take keys."""
        self._resources = ExitStack()
        self._socket: socket.socket | None = None
        self._connection: Any = None
        try:
            for index, hop in enumerate(route):
                if index == len(route) - 1:
                    self._connect(hop, password, deadline)
                else:
                    self._connect_gateway(hop, deadline)
        except BaseException:
            self.close()
            raise

    def start(self, command: str, deadline: Deadline) -> "ChannelStream":
        watchdog = _Watchdog(deadline, self._cut_link)
        try:
            channel = self._open_channel(command)
        except _LINK_FAILURES as error:
            watchdog.cancel()
            if watchdog.fired:
                raise LinkError(*describe_freeze(deadline)) from None
            raise LinkError(
                f"The connection was cut: {str(error) or 'closed by the board'}"
            ) from error
        return ChannelStream(channel, watchdog)

    def close(self) -> None:
        self._cut_link()
        self._resources.close()

    def _open_channel(self, command: str) -> paramiko.Channel:
        """dropbear closes a channel that has no process yet when an earlier process ends.

        We wait for each process to end, but not for ever. Asking again is safe, because our
        commands do nothing until they get their input.
        """
        # Not Connection.create_session: after a drop it would quietly connect again.
        transport: paramiko.Transport = self._connection.transport
        for _ in range(_CHANNEL_ATTEMPTS):
            with suppress(paramiko.SSHException):
                channel = transport.open_session()
                channel.exec_command(command)
                return channel
        raise paramiko.SSHException("the server will not run commands" * transport.is_active())

    def _cut_link(self) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _connect_gateway(self, hop: Hop, deadline: Deadline) -> None:
        try:
            self._connect(hop, None, deadline)
        except PasswordWantedError as error:
            raise LinkError(f"Gateway: {error}", "Install your key on it: ssh-copy-id.") from error
        except LinkError as error:
            raise LinkError(f"Gateway: {error}", error.fix) from error

    def _connect(self, hop: Hop, password: str | None, deadline: Deadline) -> None:
        timeout_s = max(0.1, min(hop.connect_timeout_s, deadline.remaining_s))
        known_hosts = KnownHosts(hop.host_key_name, hop.known_hosts_files, hop.accept_new_host_key)
        transports: list[paramiko.Transport] = []

        def make_transport(*arguments: Any, **options: Any) -> paramiko.Transport:
            transports.append(_QuietTransport(*arguments, **options))
            security = transports[0].get_security_options()
            security.key_types = known_hosts.prefer_known_types(security.key_types)
            return transports[0]

        options: dict[str, Any] = {
            "auth_strategy": Login(
                hop.user, hop.address, hop.key_files, hop.identities_only, password
            ),
            "transport_factory": make_transport,
            "banner_timeout": timeout_s + 1,  # the watchdog comes first, and knows what to say
            "auth_timeout": timeout_s + 1,
        }
        gateway = self._connection
        watchdog = _Watchdog(deadline.within(timeout_s), self._cut_link)
        try:
            if gateway is None:
                options["sock"] = self._socket = self._open_socket(hop, timeout_s)
            self._connection = fabric.Connection(
                hop.host,
                user=hop.user,
                port=hop.port,
                gateway=gateway,
                connect_kwargs=options,
                config=fabric.Config(ssh_config=paramiko.SSHConfig(), lazy=True),
            )
            self._resources.callback(_close_quietly, self._connection.client)
            self._connection.client.set_missing_host_key_policy(known_hosts)
            self._connection.open()
        except (*_LINK_FAILURES, LinkError) as error:
            greeted = bool(transports and transports[0].remote_version)
            if watchdog.fired or isinstance(error, TimeoutError):
                raise _silence(hop, timeout_s, bool(transports), greeted) from error
            if isinstance(error, LinkError):
                raise
            raise _explain(error, hop, greeted) from error
        finally:
            watchdog.cancel()

    def _open_socket(self, hop: Hop, timeout_s: float) -> socket.socket:
        if hop.proxy_command:
            # paramiko.ProxyCommand skips the shell, and spins once its process has died.
            ours, theirs = socket.socketpair()
            with theirs:
                proxy = subprocess.Popen(
                    ["sh", "-c", f"exec {hop.proxy_command}"],
                    stdin=theirs.fileno(),
                    stdout=theirs.fileno(),
                    env=environment_without_secrets(),
                )
            self._resources.callback(proxy.wait)
            self._resources.callback(proxy.kill)
        else:
            ours = socket.create_connection((hop.host, hop.port), timeout_s)
            ours.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Paramiko leaves it off
        return self._resources.enter_context(ours)


class ChannelStream:
    def __init__(self, channel: paramiko.Channel, watchdog: _Watchdog) -> None:
        self._channel, self._watchdog = channel, watchdog
        self._poll = select.poll()
        self._poll.register(channel, select.POLLIN)

    def write(self, data: memoryview) -> int:
        try:
            return self._channel.send(bytes(data)) if self._channel.send_ready() else 0
        except _LINK_FAILURES:
            return 0

    def read(self, timeout_s: float) -> Chunk:
        channel = self._channel
        if channel.eof_received and not (channel.recv_ready() or channel.recv_stderr_ready()):
            channel.status_event.wait(timeout_s)
        else:
            self._poll.poll(timeout_s * 1000)
        # Taken before reading, or data could slip by.
        finished = channel.closed or (channel.eof_received and channel.exit_status_ready())
        try:
            stdout = channel.recv(1 << 20) if channel.recv_ready() else b""
            stderr = channel.recv_stderr(1 << 20) if channel.recv_stderr_ready() else b""
        except _LINK_FAILURES:
            return Chunk(ended=True)
        return Chunk(stdout, stderr, bool(finished) and not stdout and not stderr)

    def close(self) -> None:
        with suppress(*_LINK_FAILURES):
            self._channel.close()
        self._watchdog.cancel()


def _close_quietly(client: paramiko.SSHClient) -> None:
    """Closing a connection that runs through a gateway writes to the gateway, which may be gone."""
    with suppress(*_LINK_FAILURES):
        client.close()


def _silence(hop: Hop, timeout_s: float, connected: bool, greeted: bool) -> LinkError:
    if greeted:
        message = f"{hop.address} greeted us and then froze"
    elif connected:
        message = f"{hop.address} accepted the connection but stayed silent"
    else:
        message = f"{hop.address} did not answer"
    return LinkError(
        f"{message} for {timeout_s:.0f} s",
        "Check the board's power, address and network. If it is only slow, raise ConnectTimeout "
        "in the SSH config, and --timeout.",
    )


def _explain(error: Exception, hop: Hop, greeted: bool) -> LinkError:
    if isinstance(error, socket.gaierror):
        return LinkError(f"The name {hop.host} does not resolve", "Check it, or use the address.")
    if isinstance(error, ConnectionRefusedError):
        return LinkError(
            f"{hop.address} refused the connection",
            "Check the port, and that sshd or dropbear has started.",
        )
    if isinstance(error, OSError) and error.errno in (errno.EHOSTUNREACH, errno.ENETUNREACH):
        return LinkError(f"No route to {hop.address}", "Check the board's power and network.")
    if isinstance(error, paramiko.ChannelException):
        return LinkError(f"The gateway cannot reach {hop.address}: {error.text}")
    if isinstance(error, paramiko.ssh_exception.IncompatiblePeer):
        return LinkError(
            f"{hop.address} offers only algorithms that Paramiko has dropped, as dropbear before "
            f"2020.79 does ({error})",
            _OLD_SERVER_FIX.format(port=hop.port, user=hop.user, host=hop.host),
        )
    if not greeted:
        return LinkError(
            f"{hop.address} closed the connection without an SSH greeting",
            "Check that the port is SSH's. dropbear also does this with many logins pending.",
        )
    return LinkError(
        f"{hop.address} broke off the SSH handshake: {str(error) or 'connection closed'}"
    )
