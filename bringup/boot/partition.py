"""The file system that the bootloader reads."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from bringup.boot import state
from bringup.boot.files import Files
from bringup.boot.link import Link
from bringup.errors import InputError
from bringup.facts.system import Mount
from bringup.units import MIB

STATE_FOLDER = "bringup"
# Keep in step with the collector's section on patches.
_MOUNT_POINTS = ("/boot/firmware", "/boot")
_SIGNS_OF_BOOTING = (
    STATE_FOLDER,
    "extlinux",
    "boot/extlinux",
    "uEnv.txt",
    "armbianEnv.txt",
    "boot.sd",
)


@dataclass(frozen=True)
class Partition:
    files: Files
    root: str  # what the bootloader calls /
    base: str  # the root, or its boot/ where the partition is the whole system
    is_fat: bool = False
    is_read_only: bool = False

    @property
    def is_card(self) -> bool:
        """Mounted on the host, and not running."""
        return self.files.confined_to is not None

    def path(self, relative: str) -> str:
        """Stored paths are relative to the base, so that they hold wherever a card is mounted."""
        return posixpath.normpath(posixpath.join(self.base, relative.lstrip("/")))

    def relative(self, path: str) -> str:
        return posixpath.relpath(path, self.base)

    def spellings(self, bootloader_path: str) -> list[str]:
        """Where a path in a boot file may be. Some partitions link boot/ to themselves."""
        paths = bootloader_path, bootloader_path.removeprefix("/boot/")
        return list(
            dict.fromkeys(
                posixpath.normpath(f"{self.root.rstrip('/')}/{path.lstrip('/')}") for path in paths
            )
        )

    def read_journal(self) -> state.Journal | None:
        return self._read_state(state.JOURNAL_PATH, state.Journal)

    def read_record(self) -> state.PatchRecord | None:
        return self._read_state(state.RECORD_PATH, state.PatchRecord)

    def _read_state(self, relative: str, kind: type[state.Stored]) -> state.Stored | None:
        content = self.files.read(self.path(relative), 8 * MIB)
        return state.decode(content, kind, self.path(relative)) if content else None

    def refuse_if_read_only(self) -> None:
        if self.is_read_only:
            raise InputError(
                f"{self.root} is mounted read-only",
                f"Check it with fsck, then: mount -o remount,rw {self.root}",
            )


def board_partition(link: Link, mounts: dict[str, Mount]) -> Partition:
    files = Files(link)
    for point in _MOUNT_POINTS:
        mount = mounts.get(point)
        if mount and (
            point == "/boot" or files.existing([f"{point}/{name}" for name in _SIGNS_OF_BOOTING])
        ):
            return Partition(
                files, point, point, mount.filesystem in ("vfat", "msdos"), mount.is_read_only
            )
    return Partition(files, "/", "/boot", is_read_only="/" in mounts and mounts["/"].is_read_only)


def card_partition(link: Link, folder: Path) -> Partition:
    root = folder.resolve()
    is_whole_system = (root / "etc").is_dir() and (root / "boot").is_dir()
    return Partition(
        Files(link, str(root)), str(root), str(root / "boot" if is_whole_system else root)
    )
