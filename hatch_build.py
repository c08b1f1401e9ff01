"""Build hook: cross-compiles the probe for every supported board with Zig."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-O2", "-s", "-Wall", "-Wextra", "-Werror"]
STATIC = ["-static", "-DPROBE_STATIC"]
# Zig's default 32-bit Arm CPU assumes NEON, which not every ARMv7 core has.
ARMV7 = "-mcpu=generic+v7a+vfp3d16-neon-d32"

# The static builds come first: each compiles all of musl, so they set the pace.
BUILDS = {
    "aarch64-static": ["-target", "aarch64-linux-musl", *STATIC],
    "armv7-static": ["-target", "arm-linux-musleabihf", ARMV7, *STATIC],
    "aarch64-glibc": ["-target", "aarch64-linux-gnu.2.17"],
    "aarch64-musl": ["-target", "aarch64-linux-musl", "-dynamic"],
    "armv7-glibc": ["-target", "arm-linux-gnueabihf.2.17", ARMV7],
    "armv7-musl": ["-target", "arm-linux-musleabihf", ARMV7, "-dynamic"],
    "riscv64-glibc": ["-target", "riscv64-linux-gnu.2.27"],
    "riscv64-musl": ["-target", "riscv64-linux-musl", "-dynamic"],
    "x86_64-glibc": ["-target", "x86_64-linux-gnu.2.17"],
    "x86_64-musl": ["-target", "x86_64-linux-musl", "-dynamic"],
}


def build_probes(root: Path) -> None:
    sources = sorted((root / "bringup/probe/src").glob("*.c"))
    output = root / "bringup/probe/bin"
    output.mkdir(exist_ok=True)

    def build(name: str) -> None:
        compiler = [sys.executable, "-m", "ziglang", "cc", *FLAGS, *BUILDS[name]]
        subprocess.run([*compiler, *sources, "-ldl", "-o", output / name], check=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, BUILDS))


class ProbeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_probes(Path(self.root))
