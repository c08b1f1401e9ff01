"""The files of a staged Duo S. All of them are synthetic, in the formats of the vendor's source."""

from tests.lab.runtimes import compile_library, install_simulator, install_wrapper
from tests.lab.staged import StagedFiles
from tests.lab.trees import duo_tree, ion_of

MIB = 1 << 20
VENDOR_ION = 170 * MIB
ION_END = 0x9FE00000


class Duo(StagedFiles):
    def __init__(self, root, ion_bytes=VENDOR_ION):
        super().__init__(root)
        for path, content in {
            "/bin/login-shell": '#!/bin/sh\nexport SET_CHIP_NAME=cv181x\nexec /bin/sh "$@"\n',
            "/sys/module/soph_tpu/initstate": "live\n",
            "/sys/bus/platform/drivers/cvi-tpu/c100000.tpu/uevent": "",
            "/sys/bus/platform/drivers/ion-cvitek/cvitek-ion/uevent": "",
            "/sys/class/thermal/thermal_zone0/type": "soc_thermal_0\n",
            "/sys/class/thermal/thermal_zone0/temp": "44500\n",
            "/sys/kernel/debug/devices_deferred": "",
            "/mnt/system/ko/soph_tpu.ko": "",
            "/staged/proc/interrupts": "           CPU0\n 30:          7  T-Head PLIC  76  cvi-tpu-tdma\n",
        }.items():
            self.write(path, content, 0o755)
        self.at_boot("sed -i 's|/bin/sh$|/bin/login-shell|' /etc/passwd")
        self.at_boot("mknod -m 600 /dev/cvi-tpu0 c 1 3; mknod -m 600 /dev/ion c 1 3")
        self.at_boot("chmod 700 /sys/kernel/debug; chmod 400 /sys/firmware/fdt || true")
        self.log("Linux version 5.10.4-tag-", "soph_tpu: loading out-of-tree module taints kernel.")
        self.set_tree(ion_of(ion_bytes))
        self.set_heap(ion_bytes)
        if not ion_bytes:
            self.log("ion allocated len=0x281400 failed", "_sys_ion_alloc failed")
        install_simulator(root / "mnt/system/lib")

    def set_tree(self, changes):
        self.write("/sys/firmware/fdt", duo_tree(changes))

    def set_heap(self, size, used=0, owner="VbPool0"):
        start = ION_END - size
        buffer = f"{0:16} {used:16} {start:16x} {1:16} {owner:>16}\n" if used else ""
        free = f"{0:16} {start + used:16x} {ION_END:16x} {size - used:16}\n" if size > used else ""
        folder = "/sys/kernel/debug/ion/cvi_carveout_heap_dump"
        self.write(f"{folder}/total_mem", f"{size}\n")
        self.write(f"{folder}/alloc_mem", f"{used}\n")
        self.write(
            f"{folder}/summary",
            f"Summary:\n[0] carveout heap size:{size} bytes, used:{used} bytes\n"
            f"usage rate:{100 * used // size if size else -1}%, memory usage peak {used} bytes\n\n"
            f"Details:\n  heap_id alloc_buf_size phy_addr kmap_cnt buffer name\n{buffer}\n\n"
            "minimum ion allocate unit = 4096\nfree memory regions:\n"
            f"  heap_id start end length\n{free}",
        )

    def set_runtime(self, fault="none", *, as_hardware=False):
        self.remove("/mnt/system/lib")
        install_wrapper(self.root / "mnt/system/lib", fault, as_hardware=as_hardware)
        if as_hardware:
            self.preload_kernel_double()
            self.write("/staged/ion", f"{VENDOR_ION - 4096} {ION_END - VENDOR_ION}")

    def preload_kernel_double(self):
        compile_library("kernel_preload.c", self.root / "staged/kernel.so")
        self.write("/etc/ld.so.preload", "/staged/kernel.so\n")

    def stall_in_dmesg(self):
        self.write("/bin/dmesg", "#!/bin/sh\ntouch /stalled\nexec sleep 600\n", 0o755)
