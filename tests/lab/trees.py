"""Device trees for tests, compiled by dtc."""

from pathlib import Path

import libfdt

from tests.lab.downloads import run

DUO = Path(__file__).with_name("duo.dts").read_text()


def compile_tree(source, *options):
    return run("dtc", "-q", "-O", "dtb", *options, input=source.encode(), timeout=30)


def duo_tree(changes="", *options):
    return compile_tree(DUO + changes, *options)


def ion_of(size_bytes):
    return f"&ion {{ size = <0 {size_bytes:#x}>; }};"


def fit_image(folder, trees, kernel=b"not a kernel", ramdisk=None, extra=""):
    """A FIT like the vendor's boot.sd, made by mkimage: no default configuration."""

    def image(name, data, kind, algorithm, more=""):
        (folder / name).write_bytes(data)
        return (
            f'{name} {{ data = /incbin/("{name}"); type = "{kind}"; arch = "arm64"; os = "linux"; '
            f'compression = "none"; {more} hash-1 {{ algo = "{algorithm}"; }}; }};'
        )

    images = [
        image("kernel-1", kernel, "kernel", "crc32", "load = <0x40400000>; entry = <0x40400000>;")
    ]
    images += [image(f"fdt-{name}", tree, "flat_dt", "sha256") for name, tree in trees.items()]
    parts = 'kernel = "kernel-1";'
    if ramdisk:
        images.append(image("ramdisk-1", ramdisk, "ramdisk", "crc32"))
        parts += ' ramdisk = "ramdisk-1";'
    configurations = [f'config-{name} {{ {parts} fdt = "fdt-{name}"; }};' for name in trees]
    (folder / "image.its").write_text(
        f'/dts-v1/; / {{ description = "test"; #address-cells = <1>; images {{ {" ".join(images)} }}; '
        f"configurations {{ {' '.join(configurations)} }}; }}; {extra}"
    )
    run("mkimage", "-f", "image.its", "image.fit", cwd=folder)
    return (folder / "image.fit").read_bytes()


def read_with_libfdt(blob):
    """Every node's properties, by path, as U-Boot and Linux would find them."""
    fdt, nodes = libfdt.Fdt(blob), {}

    def visit(offset, path):
        nodes[path or "/"] = properties = {}
        position = fdt.first_property_offset(offset, libfdt.QUIET_NOTFOUND)
        while position >= 0:
            found = fdt.get_property_by_offset(position)
            properties[found.name] = bytes(found)
            position = fdt.next_property_offset(position, libfdt.QUIET_NOTFOUND)
        child = fdt.first_subnode(offset, libfdt.QUIET_NOTFOUND)
        while child >= 0:
            visit(child, f"{path}/{fdt.get_name(child)}")
            child = fdt.next_subnode(child, libfdt.QUIET_NOTFOUND)

    visit(0, "")
    return nodes
