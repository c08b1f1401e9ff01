"""Backups, the journal, and settling a transaction wherever it stopped.

Settling needs no knowledge of the step: if the working file holds the candidate, the commit
happened and is finished; if not, everything is taken back. Each part can be repeated.
"""

import posixpath
import secrets
import time
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from bringup.boot import state
from bringup.boot.backups import backup_name, keep_on_host
from bringup.boot.files import digest_of
from bringup.boot.one_shot import FLAG_PATH, TRIAL_CONFIG_PATH, TRIAL_TREE_PATH
from bringup.boot.partition import STATE_FOLDER, Partition
from bringup.boot.state import (
    JOURNAL_PATH,
    RECORD_PATH,
    Expected,
    Journal,
    Owner,
    PatchRecord,
    Replaced,
)
from bringup.boot.timer import FIRED_PATH, HOLD_PATH, Change
from bringup.devicetree.patch import Patch
from bringup.errors import InputError
from bringup.units import KIB, format_size

_SLACK_BYTES = 256 * KIB  # for the small files, each of which takes a whole cluster


def refuse_if_running(journal: Journal, break_lock: bool) -> None:
    if journal.may_be_running and not break_lock:
        owner = journal.owner
        raise InputError(
            f"Another run holds this board: pid {owner.pid} on {owner.host}, at the step "
            f"{journal.step}",
            "Wait for it. If it is dead, pass --break-lock.",
        )


def refuse_unless_room(partition: Partition, patch: Patch, copies: int) -> None:
    needed = len(patch.file.content) + copies * len(patch.content) + _SLACK_BYTES
    if (free := partition.files.free_bytes(partition.base)) < needed:
        raise InputError(
            f"{partition.base} is too full: the backup and the new file need "
            f"{format_size(needed)}, and {format_size(free)} is free",
            "Delete something there, such as an old kernel. Nothing was changed.",
        )


class Ledger:
    def __init__(self, partition: Partition, journal: Journal) -> None:
        self.partition, self.journal = partition, journal
        self.files = partition.files.under_lock(partition.path(JOURNAL_PATH), journal.id)

    @classmethod
    def begin(
        cls, partition: Partition, patch: Patch, options: Sequence[str], boot_id: str | None
    ) -> "Ledger":
        record = next_record(partition, patch, options, boot_id)
        made_backup = not partition.files.existing([partition.path(record.backup)])
        return cls.lock(partition, record, digest_of(patch.file.content), made_backup)

    @classmethod
    def lock(
        cls, partition: Partition, record: PatchRecord, old_sha256: str, made_backup: bool
    ) -> "Ledger":
        """Creates the journal, which is the lock. Nothing else has been written yet."""
        journal = Journal(
            state.FORMAT_VERSION,
            secrets.token_hex(6),
            "lock",
            time.time(),
            Owner.this_process(),
            old_sha256,
            record,
            made_backup,
        )
        ledger = cls(partition, journal)
        ledger.files.create_journal(state.encode(journal))
        return ledger

    @property
    def working_path(self) -> str:
        return self.partition.path(self.journal.record.file)

    def marker(self, kind: str) -> str:
        return f"bringup.trial={self.journal.id}-{kind}"

    def step(self, name: str, description: str) -> None:
        self.journal = replace(self.journal, step=name, updated=time.time())
        self.files.write(self.partition.path(JOURNAL_PATH), state.encode(self.journal))
        self.files.link.progress(f"[{name}] {description}")

    def back_up(self, content: bytes) -> None:
        """The board keeps the original; the host also keeps each version that came between."""
        self.step("back-up", f"Backing up {self.working_path}, beside it and on this host")
        keep_on_host(self.working_path, content)
        record, path = self.journal.record, self.partition.path(self.journal.record.backup)
        if record.original_sha256 == self.journal.old_sha256 != self.files.digest(path):
            self.files.write(path, content)

    def install(self, changes: Sequence[Change], description: str) -> None:
        """Journals what each file held, and only then changes any."""
        replaced = tuple(
            Replaced(
                c.path,
                None if c.link_to else self.files.read(self._where(c.path)),
                digest_of(c.content) if c.content else None,
            )
            for c in changes
        )
        self.journal = replace(self.journal, replaced=replaced)
        self.step("install", description)
        for change in changes:
            if change.link_to:
                self.files.symlink(change.link_to, change.path)
            elif change.content:
                self.files.write(self._where(change.path), change.content)
            else:
                self.files.remove(self._where(change.path))

    def commit(self, content: bytes) -> None:
        if self.files.digest(self.working_path) != self.journal.old_sha256:
            raise InputError(
                f"Something else changed {self.working_path} in the meantime",
                "Run the command again.",
            )
        self.files.write(self.working_path, content)

    @property
    def is_committed(self) -> bool:
        return self.files.digest(self.working_path) == self.journal.record.patched_sha256

    def _disarm(self) -> None:
        """The flag first; the rest frees the room that restoring may need."""
        self.files.remove(
            *map(self.partition.path, (FLAG_PATH, TRIAL_TREE_PATH, TRIAL_CONFIG_PATH))
        )

    def uninstall(self) -> None:
        """Leaves alone a file that someone else has written since, such as an upgrade."""
        self._disarm()
        for item in reversed(self._within_reach):
            path = self._where(item.path)
            is_link = item.old is None and item.new_sha256 is None
            if not is_link and self.files.digest(path) != item.new_sha256:
                continue
            if item.old is not None:
                self.files.write(path, item.old)
            else:
                self.files.remove(path)
        folders = {str(f) for item in self._within_reach for f in PurePosixPath(item.path).parents}
        self.files.prune(*map(self._where, sorted(folders - {"/"}, reverse=True)))

    def settle(self) -> bool:
        """Ends the transaction and frees the lock. Returns whether the patch is committed."""
        partition, record = self.partition, self.journal.record
        is_committed = self.is_committed
        self.uninstall()
        self.files.prune(posixpath.dirname(self.working_path))
        litter = set() if partition.is_card else {FIRED_PATH, HOLD_PATH}
        if is_committed and record.patched_sha256 == record.original_sha256:
            litter |= {partition.path(RECORD_PATH), partition.path(record.backup)}
        elif is_committed:
            self.files.write(partition.path(RECORD_PATH), state.encode(record))
        elif (
            self.journal.made_backup
            and self.files.digest(self.working_path) == self.journal.old_sha256
        ):
            litter.add(partition.path(record.backup))
        self.files.remove(*sorted(litter))
        # The timer is on the board's root system; the next run on the board removes it.
        if len(self._within_reach) == len(self.journal.replaced):
            self.files.remove(partition.path(JOURNAL_PATH))
            partition.files.prune(partition.path(STATE_FOLDER))
        return is_committed

    @property
    def _within_reach(self) -> list[Replaced]:
        replaced = self.journal.replaced
        return [
            item for item in replaced if not (self.partition.is_card and item.path.startswith("/"))
        ]

    def _where(self, path: str) -> str:
        return path if path.startswith("/") else self.partition.path(path)


def next_record(
    partition: Partition, patch: Patch, options: Sequence[str], boot_id: str | None
) -> PatchRecord:
    file, original = partition.relative(patch.file.path), digest_of(patch.file.content)
    # Cells that may be phandles are left out: the bootloader's overlays can renumber them.
    phandles = {phandle.to_bytes(4, "big") for phandle in patch.after.phandles()}
    expected = {
        (d.path, d.name): Expected(d.path, d.name, d.new.hex())
        for d in patch.differences
        if d.name
        and d.new is not None
        and len(d.new) <= 256
        and not (patch.file.overlays and d.new[:4] in phandles)
    }
    earlier = partition.read_record()
    if earlier and (earlier.file, earlier.patched_sha256) == (file, original):
        original, options = earlier.original_sha256, [*earlier.options, *options]
        expected = {(e.path, e.name): e for e in earlier.expected} | expected
    backup = posixpath.join(STATE_FOLDER, backup_name(file, original))
    return PatchRecord(
        state.FORMAT_VERSION,
        file,
        backup,
        original,
        digest_of(patch.content),
        tuple(expected.values())[:200],
        tuple(options),
        boot_id,
    )
