"""Which build of the probe a board can run, and how to start it."""

from dataclasses import dataclass
from pathlib import Path

from bringup.errors import BringupError, NoEvidenceError
from bringup.facts.programs import Library, Userland

_STATIC_ARCHITECTURES = ("aarch64", "armv7")


@dataclass(frozen=True)
class Build:
    name: str
    # Always named: vendor images give the loader a name that no stock program asks for.
    loader: str | None

    def read(self) -> bytes:
        try:
            return (Path(__file__).with_name("bin") / self.name).read_bytes()
        except OSError as error:
            raise BringupError(f"The probe {self.name} was not built; reinstall bringup") from error


def build_for_cpu(userland: Userland) -> Build:
    architecture = userland.architecture
    if architecture in _STATIC_ARCHITECTURES:
        return Build(f"{architecture}-static", None)
    for libc in (userland.libc or "", "glibc", "musl"):
        if loader := userland.loader_for(architecture, libc):
            return Build(f"{architecture}-{libc}", loader)
    raise NoEvidenceError(
        f"bringup has no probe for {architecture} with {userland.libc or 'no dynamic loader'}"
    )


def build_for_library(userland: Userland, library: Library) -> Build | None:
    """A process can only load a library made for its own C library."""
    architecture, libc = library.architecture or "", library.libc or userland.libc or ""
    loader = userland.loader_for(architecture, libc)
    return Build(f"{architecture}-{libc}", loader) if loader else None
