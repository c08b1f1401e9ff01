"""Patching and restoring a single file on the host."""

from pathlib import Path

from bringup.boot.backups import keep_on_host
from bringup.devicetree.container import MAX_FILE_BYTES, open_trees
from bringup.errors import InputError
from bringup.files import read_limited, write_atomically


def backup_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.orig")


def replace_file(path: Path, content: bytes) -> None:
    """FILE.orig keeps the first version for good, and the host's folder every later one."""
    if path.is_file():
        old = read_limited(path, MAX_FILE_BYTES)
        if backup_path(path).exists():
            keep_on_host(path.name, old)
        else:
            write_atomically(backup_path(path), old)
    write_atomically(path, content)


def read_backup(path: Path) -> bytes:
    backup = backup_path(path)
    if not backup.exists():
        raise InputError(
            f"There is no backup {backup}",
            "For a board's card, name its mount point, not the file.",
        )
    content = read_limited(backup, MAX_FILE_BYTES)
    open_trees(str(backup), content)
    return content
