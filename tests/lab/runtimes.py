"""Test doubles built around the vendor's simulator."""

import shutil
from pathlib import Path

from tests.lab.downloads import run, simulator

DOUBLES = Path(__file__).with_name("doubles")


def compile_library(source, output, *options):
    flags = ["-D_GNU_SOURCE", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    run("gcc", *flags, DOUBLES / source, "-o", output, *options, "-ldl")


def install_simulator(folder):
    shutil.copytree(simulator(), folder, dirs_exist_ok=True)
    return folder


def install_wrapper(folder, fault="none", *, as_hardware=False):
    """`as_hardware` renames the simulator's library, so that bringup takes it for a real TPU."""
    renamed = {b"libcviruntime.so": b"libcviwrapped.so"}
    if as_hardware:
        renamed[b"libcvicmodel.so"] = b"libcvihidden.so"
    folder.mkdir(parents=True, exist_ok=True)
    for library in simulator().iterdir():
        name, content = library.name.encode(), library.read_bytes()
        for old, new in renamed.items():
            content = content.replace(old, new)
        (folder / renamed.get(name, name).decode()).write_bytes(content)
    compile_library(
        "runtime_wrapper.c",
        folder / "libcviruntime.so",
        f'-DFAULT="{fault}"',
        *["-DCOUNT_INTERRUPTS"] * as_hardware,
        f"-L{folder}",
        "-Wl,--no-as-needed",
        "-lcviwrapped",
        "-Wl,-rpath,$ORIGIN",
    )
    return folder
