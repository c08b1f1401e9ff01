import functools
from contextlib import ExitStack

import pytest

from tests.lab import emulated
from tests.lab.emulated_image import build_disk


@pytest.fixture(scope="session")
def disk_for(tmp_path_factory, key):
    return functools.cache(lambda init: build_disk(tmp_path_factory.mktemp(init), key, init))


@pytest.fixture
def boot_board(tmp_path, disk_for, key, user):
    """Starts the emulated board, and makes it the only board of the user's inventory."""
    with ExitStack() as boards:

        def start(init="busybox", *, relay=False, console=False, **environment):
            board = boards.enter_context(
                emulated.start(tmp_path, disk_for(init), key, **environment)
            )
            variables = {}
            if relay:
                variables["bringup_power_cycle"] = " ".join(board.power_cycle_command)
            if console:
                variables["bringup_console"] = f"socket://127.0.0.1:{board.console_port}"
            user.keeps_inventory(board.inventory(**variables))
            return board

        yield start
