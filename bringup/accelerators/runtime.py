"""Finding the copy of a vendor's runtime to test, for any NPU family."""

import posixpath

from bringup.accelerators import Family
from bringup.diagnosis.check import Board
from bringup.diagnosis.findings import Finding, Status
from bringup.errors import NoEvidenceError
from bringup.facts.fact import need
from bringup.facts.programs import Library
from bringup.probe.builds import build_for_library

# We may load the runtime as root, and anyone can put a file in their own home.
_LISTED_BUT_NOT_LOADED = ("/home/", "/root/")


def copies(board: Board, family: Family) -> list[Library]:
    libraries = need(board.facts.libraries)
    return [lib for lib in libraries if posixpath.basename(lib.path) == family.library_name]


def candidates(board: Board, family: Family) -> list[Library]:
    if folder := board.request.runtime_dir:
        return [
            lib for lib in copies(board, family) if lib.path == f"{folder}/{family.library_name}"
        ]
    return [lib for lib in copies(board, family) if not lib.path.startswith(_LISTED_BUT_NOT_LOADED)]


def choose_library(board: Board, family: Family) -> Library:
    """The first in search order that this board can load."""
    userland = need(board.facts.userland)
    for library in candidates(board, family):
        if build_for_library(userland, library):
            return library
    raise NoEvidenceError(_no_candidate(family))


def _no_candidate(family: Family) -> str:
    return f"No readable copy of {family.library_name} is in a system folder"


def library_suits_board(board: Board, family: Family, how_to_install: str) -> Finding:
    name, folder = family.library_name, board.request.runtime_dir
    everywhere, eligible = copies(board, family), candidates(board, family)
    evidence, userland = [str(library) for library in everywhere], need(board.facts.userland)
    if folder and not eligible:
        return Finding(
            Status.FAIL,
            f"{folder} has no {name}",
            evidence,
            "Name a folder on the board that has it.",
        )
    if not everywhere:
        searched = f"searched {', '.join(family.library_folders)} and the system's library folders"
        return Finding(
            Status.FAIL, f"The runtime, {name}, is not installed", [searched], how_to_install
        )
    if not any(library.is_readable for library in eligible):
        fix = "Name the copy to test with --runtime-dir, or make it readable."
        return Finding(Status.UNKNOWN, _no_candidate(family), evidence, fix)
    if any(build_for_library(userland, library) for library in eligible):
        return Finding(
            Status.PASS, f"The runtime is {choose_library(board, family).path}", evidence
        )
    first, system = eligible[0], f"{userland.architecture} {userland.libc or 'without a loader'}"
    if first.architecture is None:
        return Finding(Status.FAIL, f"{first.path} is not an ELF library", evidence, how_to_install)
    if (first.architecture, first.libc or userland.libc) == (
        userland.architecture,
        userland.libc,
    ) or (first.libc is None and first.architecture == userland.architecture):
        return Finding(
            Status.UNKNOWN, f"bringup has no probe that loads a runtime on {system}", evidence
        )
    return Finding(
        Status.FAIL,
        f"The runtime is built for {first.architecture} {first.libc or ''}".rstrip()
        + f", but the board runs {system}",
        evidence,
        f"Install the build of {name} for {system}.",
    )
