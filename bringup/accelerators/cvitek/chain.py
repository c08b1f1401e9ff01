"""The order of the TPU's checks, and what each one needs."""

from bringup.accelerators.cvitek import carveout, driver, proofs
from bringup.diagnosis.check import Board, Check
from bringup.diagnosis.findings import Finding


def for_board() -> list[Check]:
    return [
        Check(
            "npu.node",
            "The device tree enables the NPU",
            driver.node_is_enabled,
            proven_by="npu.interrupts",
            subject="tpu",
        ),
        Check(
            "npu.driver",
            "The NPU's driver is bound",
            driver.driver_is_bound,
            needs=("npu.node",),
            proven_by="npu.interrupts",
            subject="tpu",
        ),
        Check(
            "npu.device",
            "The NPU's device node exists",
            driver.tpu_device_exists,
            needs=("npu.driver",),
            subject="tpu",
        ),
        Check(
            "npu.access",
            "The login user can open the NPU",
            driver.tpu_is_accessible,
            needs=("npu.device",),
            subject="tpu",
        ),
        Check(
            "memory.carveout",
            "The kernel reserved memory for the NPU",
            carveout.carveout_is_reserved,
            proven_by="memory.alloc",
            subject="ion",
        ),
        Check(
            "memory.device",
            "The allocator's device node exists",
            driver.ion_device_exists,
            needs=("memory.carveout",),
            subject="ion",
        ),
        Check(
            "memory.free",
            "The reserved memory is not used up",
            carveout.carveout_has_room,
            needs=("memory.carveout",),
            proven_by="memory.alloc",
            subject="ion",
        ),
        *for_runtime(),
    ]


def for_runtime() -> list[Check]:
    """A need that is not in the chain is passed over."""
    return [
        Check(
            "npu.library",
            "The vendor's runtime is installed and suits the board",
            proofs.library_is_installed,
            subject="runtime",
        ),
        Check(
            "npu.version",
            "The copies of the runtime have one version",
            proofs.versions_agree,
            needs=("npu.library",),
            required=False,
            subject="runtime",
        ),
        Check(
            "npu.load",
            "The runtime loads",
            proofs.library_loads,
            needs=("npu.library",),
            active=True,
            subject="runtime",
        ),
        Check(
            "memory.alloc",
            "The kernel's allocator gives usable memory",
            proofs.ion_allocates,
            needs=("memory.device", "memory.free", "npu.access", "npu.load"),
            active=True,
            subject="ion",
        ),
        Check(
            "npu.alloc",
            "The runtime allocates usable memory",
            proofs.runtime_allocates,
            needs=("memory.alloc",),
            active=True,
            subject="runtime",
        ),
        Check(
            "npu.gemm",
            "The NPU computes an exact GEMM",
            proofs.tpu_computes,
            needs=("npu.alloc",),
            active=True,
            subject="tpu",
        ),
        Check(
            "npu.interrupts",
            "The NPU's interrupts show that it did the work",
            proofs.tpu_raised_interrupts,
            needs=("npu.gemm",),
            active=True,
            subject="tpu",
        ),
    ]


def load_every_core(board: Board, soak_s: float) -> list[Finding]:
    return [proofs.tpu_computes(board, soak_s)]
