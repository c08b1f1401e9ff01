"""What a partition's boot files say about where the device tree is."""

import posixpath
from dataclasses import dataclass

from bringup.boot.environment import parse_environment
from bringup.boot.extlinux import Extlinux, parse_extlinux
from bringup.boot.partition import Partition
from bringup.errors import InputError

_EXTLINUX_PATHS = ("/extlinux/extlinux.conf", "/boot/extlinux/extlinux.conf")
_FIT_NAMES = ("boot.sd", "boot.itb", "fitImage", "image.itb", "image.ub")
_TREE_VARIABLES = ("fdtfile", "fdt_file", "dtb", "fdt_name", "devicetree_image")
_OTHER_LOADERS = {
    "config.txt": "the Raspberry Pi's firmware",
    "grub": "GRUB",
    "EFI": "an EFI loader",
    "efi": "an EFI loader",
    "boot.scr": "a U-Boot script",
}


@dataclass(frozen=True)
class Lead:
    """Either names the file, or gives a folder in which the bootloader picks one."""

    evidence: str
    file: str | None = None
    folder: str | None = None
    configuration: str | None = None  # of a FIT
    overlays: tuple[str, ...] = ()
    extlinux: Extlinux | None = None


def discover(partition: Partition) -> Lead:
    """In the order that U-Boot's distro boot tries them."""
    environment = parse_environment(partition.files.read(partition.path("uEnv.txt")) or b"")
    for path in _EXTLINUX_PATHS:
        if (content := partition.files.read(partition.spellings(path)[0])) is not None:
            return _from_extlinux(partition, parse_extlinux(path, content), environment)
    if (content := partition.files.read(partition.path("armbianEnv.txt"))) is not None:
        return _from_armbian(partition, parse_environment(content))
    if name := next(filter(None, map(environment.get, _TREE_VARIABLES)), None):
        folders = ("", f"dtbs/{environment.get('uname_r', '')}", "dtbs", "dtb", "boot")
        found = _first(
            partition, [partition.path(f"{folder}/{name}") for folder in folders], "uEnv.txt"
        )
        return Lead(f"uEnv.txt names {name}", file=found)
    if fits := partition.files.existing([partition.path(name) for name in _FIT_NAMES]):
        if len(fits) > 1:
            raise InputError(
                f"Any of these could be the one that boots: {', '.join(fits)}",
                "Name it with --dtb PATH.",
            )
        return Lead(
            f"{posixpath.basename(fits[0])} is the partition's only boot image", file=fits[0]
        )
    others = partition.files.existing([partition.path(name) for name in _OTHER_LOADERS])
    raise InputError(
        f"{partition.base} is booted by {_OTHER_LOADERS[posixpath.basename(others[0])]}, whose "
        "choice of tree bringup cannot follow"
        if others
        else f"{partition.base} has no extlinux.conf, uEnv.txt, armbianEnv.txt or FIT image",
        "Mount the boot partition there, or name the file with --dtb PATH. If the tree is in a raw "
        "partition, copy that to a file, patch the file, and write it back.",
    )


def _from_extlinux(partition: Partition, config: Extlinux, environment: dict[str, str]) -> Lead:
    settings, source = config.default.settings, f"label {config.default.label} of {config.path}"

    def locate(path: str) -> str:
        return _first(partition, partition.spellings(path), source)

    overlays = tuple(map(locate, settings.get("fdtoverlays", "").split()))
    if path := settings.get("fdt"):
        return Lead(
            f"{source} has fdt {path}", file=locate(path), overlays=overlays, extlinux=config
        )
    if folder := settings.get("fdtdir"):
        evidence = f"{source} has fdtdir {folder}"
        # Only some U-Boots read uEnv.txt, so its word is checked against the live tree like any.
        if name := environment.get("fdtfile"):
            return Lead(
                f"{evidence}, and uEnv.txt has fdtfile={name}",
                file=locate(f"{folder}/{name}"),
                overlays=overlays,
                extlinux=config,
            )
        return Lead(evidence, folder=locate(folder), overlays=overlays, extlinux=config)
    kernel, _, configuration = settings.get("kernel", "").partition("#")
    if kernel and (configuration or kernel.endswith((".itb", ".fit", ".ub", ".sd", "fitImage"))):
        return Lead(
            f"{source} boots the FIT image {kernel}",
            file=locate(kernel),
            configuration=configuration or None,
            extlinux=config,
        )
    raise InputError(
        f"{source} names no tree, so Linux gets the one built into U-Boot",
        "Copy /sys/firmware/fdt to the boot partition, name it in an fdt line, and reboot.",
    )


def _from_armbian(partition: Partition, variables: dict[str, str]) -> Lead:
    name, prefix = variables.get("fdtfile", ""), variables.get("overlay_prefix", "")
    vendors = [posixpath.dirname(name), "rockchip", "allwinner", "amlogic", ""]
    choices = [
        [
            f"dtb/{vendor}/overlay/{stem}.dtbo"
            for stem in (f"{prefix}-{overlay}", overlay)
            for vendor in vendors
        ]
        for overlay in variables.get("overlays", "").split()
    ]
    choices += [
        [f"overlay-user/{overlay}.dtbo"] for overlay in variables.get("user_overlays", "").split()
    ]
    # Armbian's script passes over an overlay that it cannot find.
    found = (
        partition.files.existing([partition.path(path) for path in paths]) for paths in choices
    )
    overlays = tuple(paths[0] for paths in found if paths)
    if not name:
        return Lead(
            "armbianEnv.txt leaves fdtfile to U-Boot",
            folder=partition.path("dtb"),
            overlays=overlays,
        )
    file = _first(
        partition,
        [partition.path(f"dtb/{vendor}/{name}") for vendor in ["", *vendors[1:]]],
        "armbianEnv.txt",
    )
    return Lead(f"armbianEnv.txt has fdtfile={name}", file=file, overlays=overlays)


def _first(partition: Partition, paths: list[str], source: str) -> str:
    if not (found := partition.files.existing(paths)):
        raise InputError(
            f"{source} names {paths[0]}, which does not exist", "Name the tree with --dtb PATH."
        )
    return found[0]
