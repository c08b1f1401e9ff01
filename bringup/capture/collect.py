"""Fills in the collector script and runs it on a board."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from bringup.accelerators import FAMILIES
from bringup.capture.framing import Capture, parse_capture
from bringup.transport.shell import CutShortError, Shell, read_script

_SCRIPT = Path(__file__).with_name("collector.sh")
_LIMIT_S = 45
_SYSTEM_LIBRARY_FOLDERS = ("/usr/local/lib", "/usr/lib", "/usr/lib64", "/usr/lib/*-linux-*", "/lib")
_OTHER_LIBRARY_FOLDERS = ("/opt/*/lib", "/root/*/lib", "/home/*/*/lib")


@dataclass(frozen=True)
class Collected:
    capture: Capture
    trouble: str | None = None  # why the capture stopped early
    fix: str | None = None


def collector_script(*, with_comments: bool = True) -> str:
    families = FAMILIES.values()
    vendor_folders = [folder for family in families for folder in family.library_folders]
    settings = {
        "device_patterns": [pattern for family in families for pattern in family.device_patterns],
        "library_names": [family.library_name for family in families],
        "library_folders": [*vendor_folders, *_SYSTEM_LIBRARY_FOLDERS, *_OTHER_LIBRARY_FOLDERS],
    }
    script = _SCRIPT.read_text() if with_comments else read_script(_SCRIPT)
    for name, words in settings.items():
        script = re.sub(
            rf"(?m)^{name}=$", f"{name}={shlex.quote(' '.join(dict.fromkeys(words)))}", script
        )
    return script


def collect(shell: Shell, runtime_dir: str | None = None) -> Collected:
    script = collector_script(with_comments=False)
    try:
        result = shell.run(
            script, [runtime_dir] if runtime_dir else [], limit_s=_LIMIT_S, as_root=True
        )
    except CutShortError as error:
        return Collected(parse_capture(error.stdout), str(error), error.fix)
    capture = parse_capture(result.stdout)
    if capture.is_complete:
        return Collected(capture)
    return Collected(capture, f"The collector stopped: {result.complaint}")
