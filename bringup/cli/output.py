"""Where a report goes, and the exit code that follows from it."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console

from bringup.cli.options import Format, GemmFormat
from bringup.diagnosis.findings import BoardReport, exit_code, overall_status
from bringup.errors import InputError
from bringup.files import write_atomically
from bringup.report.json_document import render_json
from bringup.report.speeds import refuse_unless_plottable, render_csv, render_plot
from bringup.report.terminal import print_reports


def make_console(file: io.StringIO | None = None, *, stderr: bool = False) -> Console:
    width = 80 if file else None
    return Console(
        file=file, stderr=stderr, width=width, highlight=False, markup=False, emoji=False
    )


@dataclass(frozen=True)
class Output:
    format: Format | GemmFormat = Format.TEXT
    path: Path | None = None
    verbose: bool = False
    strict: bool = False
    plot: Path | None = None

    def __post_init__(self) -> None:
        """Refuses a bad path before the run, not after it."""
        if self.plot:
            Output(path=self.plot)
            refuse_unless_plottable(self.plot)
        if self.path is None:
            return
        folder = next(filter(os.path.exists, self.path.absolute().parents), Path("/"))
        is_writable = os.access(self.path if self.path.exists() else folder, os.W_OK)
        if self.path.is_dir() or not folder.is_dir() or not is_writable:
            raise InputError(f"Cannot write a file at {self.path}")

    def write_text(self, text: str) -> None:
        if self.path:
            write_atomically(self.path, text.encode())
        else:
            sys.stdout.write(text)

    def draw(self, render: Callable[[Console], None]) -> None:
        buffer = io.StringIO() if self.path else None
        render(make_console(buffer))
        if buffer:
            self.write_text(buffer.getvalue())

    def show(self, reports: Sequence[BoardReport]) -> None:
        if self.format == Format.JSON:
            self.write_text(render_json(reports, overall_status(reports, self.strict)))
        elif self.format == GemmFormat.CSV:
            self.write_text(render_csv(reports))
            print_reports(make_console(stderr=True), reports, self.verbose)
        else:
            self.draw(lambda console: print_reports(console, reports, self.verbose))
        if self.plot and any(report.gemm for report in reports):
            write_atomically(self.plot, render_plot(reports, self.plot.suffix.lower()[1:]))

    def finish(self, reports: Sequence[BoardReport]) -> NoReturn:
        self.show(reports)
        raise typer.Exit(exit_code(overall_status(reports, self.strict)))
