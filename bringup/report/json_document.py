"""The JSON document. Later releases may add keys, and never remove or rename one."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bringup.diagnosis.findings import BoardReport, Finding, Status

SCHEMA = 1


def render_json(reports: Sequence[BoardReport], status: Status) -> str:
    document = {"schema": SCHEMA, "status": status.value, "boards": list(map(_board, reports))}
    return json.dumps(document, indent=2) + "\n"


def _board(report: BoardReport) -> dict[str, Any]:
    return {
        "name": report.name,
        "profile": report.profile,
        "description": report.description,
        "status": report.status.value,
        "findings": list(map(_finding, report.findings)),
        "gemm": list(map(asdict, report.gemm)),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "subject": finding.subject,
        "status": finding.status.value,
        "caused_by": finding.caused_by,
        "required": finding.required,
        "summary": finding.summary,
        "evidence": list(finding.evidence),
        "fix": finding.fix,
    }
