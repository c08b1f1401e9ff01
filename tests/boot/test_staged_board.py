"""Planning against a staged Duo, which has a TPU but cannot reboot."""

import pytest

from tests.lab.duo import Duo
from tests.lab.trees import duo_tree

pytestmark = pytest.mark.lab
PLAN = ("patch-dtb", "duos", "--ion", "170M")
FOLDER = "/boot/fdt/linux-image-5.10/cvitek"


@pytest.fixture
def duo(tmp_path):
    duo = Duo(tmp_path / "duo", ion_bytes=0)
    duo.set_tree('/ { chosen { bootargs = "x"; }; }; &uart0 { unknown-fixup; };')
    duo.write(
        "/boot/extlinux/extlinux.conf", "label l0\nlinux /vmlinuz\nfdtdir /fdt/linux-image-5.10/\n"
    )
    duo.write(f"{FOLDER}/duos_sd.dtb", duo_tree())
    duo.write(f"{FOLDER}/duos_emmc.dtb", duo_tree("/ { emmc { }; };"))
    duo.write("/etc/init.d/S00kmod", "cat /sys/kernel/debug/ion/cvi_carveout_heap_dump/total_mem\n")
    duo.at_boot("mount -o bind /boot /boot")
    return duo


def test_without_fat_only_a_card_reader_recovers(user, power_on, duo):
    board = power_on(duo)
    run = user.run(*PLAN, "--yes")
    assert run.code == 2 and "--accept-card-reader" in run.err
    for words in (
        f"{FOLDER}/duos_sd.dtb",
        "the next best",
        "no FAT boot partition",
        "S00kmod loads",
        "rollback MOUNT_POINT",
    ):
        assert words in run.text
    assert "bringup" not in board.sh("ls /boot")


def test_doctor_sees_a_patch_that_is_not_booted(user, power_on, duo):
    power_on(duo)
    assert user.run(*PLAN, "--yes", "--no-reboot", "--accept-card-reader").code == 5
    assert user.run(*PLAN, "--yes").code == 5
    doctor = user.report("doctor", "duos")
    assert (doctor.root_causes(), doctor.first["fix"]) == (["boot.patch"], "Reboot the board.")
    assert (
        user.run("dtb", "check", "duos:boot").code == 0
        and user.run("dtb", "check", "duos").code == 1
    )
    assert user.run("rollback", "duos", "--yes", "--no-reboot").code == 0
    assert user.report("doctor", "duos").root_causes() == ["memory.carveout"]


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [("none", 0, "The runtime allocated 1 MiB"), ("abort", 1, "CVI_RT_MemAlloc aborted")],
)
def test_the_runtime_must_allocate_after_the_patch(
    user, power_on, duo, tmp_path, fault, code, words
):
    """This board's "reboot" swaps in the patched tree, a heap to match and a new boot id."""
    duo.set_runtime(fault, as_hardware=True)
    duo.write("/staged/heap", "[0] carveout heap size:178257920 bytes, used:0 bytes\n")
    duo.write("/staged/boot-id", "first\n")
    duo.at_boot("mount -o bind /staged/boot-id /proc/sys/kernel/random/boot_id")
    heap = "/sys/kernel/debug/ion/cvi_carveout_heap_dump/summary"
    reboot = f"cat {FOLDER}/duos_sd.dtb >/sys/firmware/fdt; cat /staged/heap >{heap}; echo $$ >/staged/boot-id"
    duo.write("/bin/reboot", f"#!/bin/sh\n{reboot}\n", 0o755)
    board = power_on(duo)
    run = user.run(*PLAN, "--yes", "--accept-card-reader")
    assert run.code == code and words in run.text, run
    assert bool(board.sh("find /boot -path '*bringup*'")) == (code == 0)


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (f"{FOLDER}/twin.dtb", duo_tree(), "match the live one equally well"),
        ("/sys/firmware/acpi/tables/DSDT", "", "booted with ACPI"),
        (
            "/sys/firmware/fdt",
            duo_tree("/ {" + "".join(f"n{i} {{ }};" for i in range(30)) + "};"),
            "did not boot",
        ),
    ],
    ids=["ambiguous", "acpi", "another-tree"],
)
def test_refusals(user, power_on, duo, path, content, message):
    duo.write(path, content)
    power_on(duo)
    run = user.run(*PLAN, "--dry-run")
    assert run.code == 2 and message in run.err
