"""Every build of the probe, under qemu-user."""

import subprocess
from pathlib import Path

import pytest

import bringup.probe
from bringup.diagnosis.findings import Status
from bringup.gemm.judge import GemmJob, judge_gemm
from bringup.gemm.shape import Shape
from bringup.probe.outcome import Outcome
from bringup.transport.shell import Result
from tests.lab.downloads import sysroot

pytestmark = pytest.mark.lab
BIN = Path(bringup.probe.__file__).with_name("bin")
# The plainest CPU of each kind: no NEON on ARMv7, no AVX on x86-64.
EMULATORS = {
    "aarch64": ["qemu-aarch64", "-cpu", "cortex-a53"],
    "armv7": ["qemu-arm", "-cpu", "cortex-a9,neon=off"],
    "riscv64": ["qemu-riscv64"],
    "x86_64": ["qemu-x86_64", "-cpu", "qemu64"],
}
BUILDS = [f"{cpu}-{libc}" for cpu in EMULATORS for libc in ("glibc", "musl")]
BUILDS += ["aarch64-static", "armv7-static"]


def test_these_are_all_the_builds():
    assert sorted(path.name for path in BIN.iterdir()) == sorted(BUILDS)


@pytest.mark.parametrize("shape", [Shape(1, 1, 1), Shape(17, 33, 129), Shape(3, 70, 2100)], ids=str)
@pytest.mark.parametrize("build", BUILDS)
def test_build_is_exact(build, shape):
    architecture, libc = build.split("-")
    command = [*EMULATORS[architecture]]
    if libc != "static":
        root = sysroot(architecture)
        loader = next(
            root.glob("usr/lib/*-linux-musl*/libc.so" if libc == "musl" else "usr/lib/*/ld-linux*")
        )
        command += [loader, "--library-path", loader.parent]
    job = GemmJob("cpu", "CPU core 0", shape, 0)
    arguments = [f"{key}={value}" for key, value in job.arguments.items()]
    done = subprocess.run(
        [*command, BIN / build, "cpu-gemm", "core=0", *arguments], capture_output=True, timeout=60
    )
    finding = judge_gemm(
        job, Outcome.parse(Result(done.stdout, done.stderr, done.returncode, 60)), ""
    )
    assert finding.status is Status.PASS, finding
