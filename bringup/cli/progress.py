"""A spinner on standard error, shown only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text

from bringup.text import printable

_running: list[Status] = []


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    console = Console(stderr=True)
    if not console.is_terminal or console.is_dumb_terminal:
        yield lambda _: None
        return
    with console.status("") as status:
        _running.append(status)
        try:
            yield lambda message: status.update(Text(printable(message)))
        finally:
            _running.remove(status)


@contextmanager
def paused() -> Iterator[None]:
    """For prompts, which a spinner would draw over."""
    for status in _running:
        status.stop()
    yield
    for status in _running:
        status.start()
