"""Device trees for tests, compiled by dtc."""

from pathlib import Path

from tests.lab.downloads import run

DUO = Path(__file__).with_name("duo.dts").read_text()


def compile_tree(source, *options):
    return run("dtc", "-q", "-O", "dtb", *options, input=source.encode(), timeout=30)


def duo_tree(changes="", *options):
    return compile_tree(DUO + changes, *options)


def ion_of(size_bytes):
    return f"&ion {{ size = <0 {size_bytes:#x}>; }};"
