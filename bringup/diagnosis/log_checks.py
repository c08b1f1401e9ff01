"""One check for each log signature."""

from collections.abc import Iterator

from bringup.diagnosis.check import Board, Check
from bringup.diagnosis.engine import failure_behind
from bringup.diagnosis.findings import Finding, Status
from bringup.facts.fact import Missing, if_present, need
from bringup.logs.signatures import Signature
from bringup.text import count_of

_LOG_LINES_CITED = 3


def kernel_log_is_readable(board: Board) -> Finding:
    if not (log := need(board.facts.kernel_log)):
        return Finding(Status.UNKNOWN, "The kernel log is empty")
    return Finding(Status.PASS, f"Searched {count_of(len(log), 'line')} of the kernel log")


def signature_check(signature: Signature) -> Check:
    def run(board: Board) -> Iterator[Finding]:
        cause = failure_behind(board, signature.symptom_of)
        kernel_log = board.facts.kernel_log
        lines = signature.find(if_present(kernel_log) or ())
        if cause and not lines:
            # The system log reaches back past this boot, so by itself it accuses nobody.
            lines = signature.find(if_present(board.facts.system_log) or ())
        if lines:
            more = len(lines) - _LOG_LINES_CITED
            evidence = lines[:_LOG_LINES_CITED] + [f"and {more} more"] * (more > 0)
            fix = None if cause else signature.fix
            yield Finding(
                Status(signature.status), signature.summary, evidence, fix, caused_by=cause
            )
        elif not isinstance(kernel_log, Missing) and kernel_log:
            yield Finding(Status.PASS, "Not in the kernel log")
        else:
            reason = (
                kernel_log.reason if isinstance(kernel_log, Missing) else "The kernel log is empty"
            )
            yield Finding(Status.UNKNOWN, reason, caused_by="kernel.log")

    title = f"Not logged: {signature.summary}"
    return Check(signature.id, title, run, needs=("kernel.log",), required=False)


LOG_CHECK = Check(
    "kernel.log", "The kernel log can be read", kernel_log_is_readable, required=False
)
