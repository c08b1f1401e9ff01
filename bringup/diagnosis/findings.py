"""What a run has to say about a board."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from bringup.errors import ExitCode


class Status(str, Enum):
    """In order of importance."""

    ERROR = "error"
    FAIL = "fail"
    UNKNOWN = "unknown"
    WARN = "warn"
    BLOCKED = "blocked"
    PASS = "pass"
    SKIP = "skip"


_RANK = {status: rank for rank, status in enumerate(Status)}
_EXIT_CODES = {
    Status.ERROR: ExitCode.BUG,
    Status.FAIL: ExitCode.FAILED,
    Status.UNKNOWN: ExitCode.INCONCLUSIVE,
}


@dataclass(frozen=True)
class GemmRecord:
    backend: str
    kernel: str
    core: int | None
    dtype: str
    m: int
    k: int
    n: int
    correct: bool
    gops: float
    simulated: bool
    layout: str = "row-major"
    setup_ms: float | None = None
    clock_mhz: float | None = None
    celsius: float | None = None
    bound_by: str | None = None  # only a sweep can tell


@dataclass(frozen=True)
class Finding:
    """A check gives the status and the words; the engine adds the id and the cause."""

    status: Status
    summary: str
    evidence: Sequence[str] = ()
    fix: str | None = None
    subject: str | None = None
    id: str = ""
    caused_by: str | None = None
    required: bool = True  # whether `unknown` here leaves the board's health open
    stops: bool = False  # blocks later checks although it is no failure
    gemm: GemmRecord | None = None
    explains: tuple[str, ...] = ()  # later checks whose failure would follow from this finding

    @property
    def weight(self) -> Status:
        """What this finding makes of its board."""
        if self.status in (Status.SKIP, Status.BLOCKED):
            return Status.PASS
        return Status.PASS if self.status is Status.UNKNOWN and not self.required else self.status

    @property
    def is_root_cause(self) -> bool:
        return self.caused_by is None and self.weight is not Status.PASS


@dataclass(frozen=True)
class BoardReport:
    name: str
    profile: str | None
    findings: Sequence[Finding]
    description: str = ""

    @property
    def status(self) -> Status:
        return worst(finding.weight for finding in self.findings)

    @property
    def gemm(self) -> list[GemmRecord]:
        return [finding.gemm for finding in self.findings if finding.gemm]


def worst(statuses: Iterable[Status]) -> Status:
    """No statuses is no evidence."""
    return min(statuses, key=_RANK.__getitem__, default=Status.UNKNOWN)


def by_importance(findings: Sequence[Finding]) -> list[Finding]:
    """Root causes, then what follows from them, then the rest."""

    def place(finding: Finding) -> tuple[int, int]:
        return 0 if finding.is_root_cause else 1 if finding.caused_by else 2, _RANK[finding.status]

    return sorted(findings, key=place)


def overall_status(reports: Sequence[BoardReport], strict: bool = False) -> Status:
    statuses = [report.status for report in reports]
    if strict:
        statuses += [
            Status.FAIL for r in reports for finding in r.findings if finding.status is Status.WARN
        ]
    return worst(statuses)


def exit_code(status: Status) -> ExitCode:
    return _EXIT_CODES.get(status, ExitCode.HEALTHY)
