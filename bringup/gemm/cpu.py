"""The GEMM on each CPU core in turn."""

from collections.abc import Iterator
from dataclasses import replace

from bringup.diagnosis.check import Board, Check
from bringup.diagnosis.findings import Finding, Status
from bringup.errors import NoEvidenceError
from bringup.facts.fact import if_present, need
from bringup.gemm.judge import GemmJob, judge_gemm, judge_together
from bringup.gemm.shape import Shape, choose_shape, lacks_memory
from bringup.probe.builds import build_for_cpu

HEALTH_SHAPE = Shape(64, 512, 1024)
FULL_SHAPE = Shape(64, 4096, 4096)
_EINVAL = "22"
_FIX = (
    "Remove any overclock or undervolt, and check the power supply. If every core is wrong, "
    "suspect the RAM."
)


def each_core_computes(board: Board) -> Iterator[Finding]:
    assert board.prober
    cpus, build = need(board.facts.cpus), build_for_cpu(need(board.facts.userland))
    shape = _choose_shape(board, FULL_SHAPE if board.request.gemm_only else HEALTH_SHAPE, 1)
    tested = 0
    for core in sorted(cpus.online):
        job = GemmJob("cpu", f"CPU core {core}", shape, core)
        outcome = board.prober.run(
            build, "cpu-gemm", job.arguments | {"core": core}, slowest_honest_s=job.slowest_honest_s
        )
        if outcome.stage != "pin" or outcome.hung:
            finding = judge_gemm(job, outcome, _FIX)
            tested += 1
        elif outcome.last("errno") == _EINVAL and cpus.allowed and core not in cpus.allowed:
            finding = Finding(Status.SKIP, f"{job.unit} is outside this login's cpuset")
        else:
            finding = Finding(Status.UNKNOWN, f"Cannot run on {job.unit}: {outcome.last('error')}")
        yield replace(finding, subject=f"cpu{core}")
    if not tested:
        raise NoEvidenceError("No CPU core could be tested")


def load_every_core(board: Board, soak_s: float) -> list[Finding]:
    assert board.prober
    cores = [finding.gemm.core for finding in board.findings["cpu.gemm"] if finding.gemm]
    shape = _choose_shape(board, HEALTH_SHAPE, 2 * len(cores))
    jobs = [GemmJob("cpu", f"CPU core {core}", shape, core, soak_s=soak_s) for core in cores]
    members = {f"core{index}": core or 0 for index, core in enumerate(cores)}
    outcome = board.prober.run(
        build_for_cpu(need(board.facts.userland)),
        "cpu-together",
        jobs[0].arguments | members | {"cores": len(cores)},
        slowest_honest_s=jobs[0].slowest_honest_s,
    )
    return judge_together(jobs, outcome, _FIX)


def _choose_shape(board: Board, default: Shape, copies: int) -> Shape:
    memory = if_present(board.facts.memory)
    free_bytes = memory.available_bytes if memory else None
    return choose_shape(
        board.request.shape,
        default if memory else HEALTH_SHAPE,
        lambda shape: lacks_memory(copies * shape.total_bytes, free_bytes, "RAM"),
    )


CPU_GEMM_CHECK = Check(
    "cpu.gemm", "Each CPU core computes an exact GEMM", each_core_computes, active=True
)
