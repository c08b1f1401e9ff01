"""The order of the Rockchip NPU's checks, and what each one needs."""

from bringup.accelerators.rknn import cores, driver, proofs, versions
from bringup.diagnosis.check import Check

load_every_core = proofs.load_every_core


def for_board() -> list[Check]:
    return [
        Check("npu.node", "The device tree enables the NPU", driver.node_is_enabled, subject="npu"),
        *for_runtime(),
    ]


def for_runtime() -> list[Check]:
    """This runtime has no simulator, so naming it skips none of the driver's checks."""
    return [
        Check(
            "npu.driver",
            "The NPU's driver is bound",
            driver.driver_is_bound,
            needs=("npu.node",),
            subject="npu",
        ),
        Check(
            "npu.device",
            "The NPU's device node exists",
            driver.npu_device_exists,
            needs=("npu.driver",),
            subject="npu",
        ),
        Check(
            "npu.access",
            "The login user can open the NPU",
            driver.npu_is_accessible,
            needs=("npu.device",),
            subject="npu",
        ),
        Check(
            "npu.iommu",
            "The NPU has its IOMMU",
            driver.iommu_is_on,
            needs=("npu.driver",),
            required=False,
            subject="npu",
        ),
        Check(
            "npu.clock",
            "No governor holds the NPU's clock down",
            driver.clock_is_free,
            needs=("npu.driver",),
            required=False,
            subject="npu",
        ),
        Check(
            "npu.cores",
            "Each NPU core's interrupt is registered",
            cores.cores_have_interrupts,
            needs=("npu.driver",),
            subject="npu",
        ),
        Check(
            "npu.library",
            "The vendor's runtime is installed and suits the board",
            proofs.library_is_installed,
            needs=("npu.node",),
            subject="runtime",
        ),
        Check(
            "npu.version",
            "The runtime's and the driver's versions agree",
            versions.driver_suits_runtime,
            needs=("npu.driver", "npu.library"),
            required=False,
            subject="runtime",
        ),
        Check(
            "npu.load",
            "The runtime loads",
            proofs.library_loads,
            needs=("npu.access", "npu.version"),
            active=True,
            subject="runtime",
        ),
        Check(
            "npu.alloc",
            "The runtime allocates usable memory",
            proofs.runtime_allocates,
            needs=("npu.load", "npu.iommu"),
            active=True,
            subject="runtime",
        ),
        # A core without its interrupt gets no job, but must not cost the others theirs.
        Check(
            "npu.gemm",
            "The NPU computes an exact GEMM",
            proofs.each_core_computes,
            needs=("npu.alloc",),
            consults=("npu.cores",),
            active=True,
            subject="npu",
        ),
        Check(
            "npu.interrupts",
            "The NPU's interrupts show that it did the work",
            proofs.jobs_ran_on_their_cores,
            needs=("npu.gemm",),
            active=True,
            subject="npu",
        ),
        Check(
            "npu.scaling",
            "All NPU cores compute at once",
            proofs.cores_work_together,
            needs=("npu.interrupts",),
            active=True,
            subject="npu",
        ),
    ]
