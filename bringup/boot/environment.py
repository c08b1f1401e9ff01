"""uEnv.txt and armbianEnv.txt: U-Boot variables, one to a line."""

import re

from bringup.text import decode_saved

_REFERENCE = re.compile(r"\$\{(\w+)\}")
_MAX_VALUE_LENGTH = 4096


def parse_environment(content: bytes) -> dict[str, str]:
    """References to the file's own variables are expanded; the others stay as they are."""
    lines = (line.strip() for line in decode_saved(content).partition("\0")[0].splitlines())
    pairs = (line.partition("=") for line in lines if not line.startswith("#"))
    variables = {
        name.strip(): value.strip()[:_MAX_VALUE_LENGTH] for name, equals, value in pairs if equals
    }
    return {
        name: _REFERENCE.sub(lambda match: variables.get(match[1], match[0]), value)[
            :_MAX_VALUE_LENGTH
        ]
        for name, value in variables.items()
    }


def with_variable(content: bytes, name: str, value: str) -> bytes:
    """Ends in a newline and a NUL: the Duo's U-Boot is given no length, and looks for those."""
    kept = content.partition(b"\0")[0]
    separator = b"\n" if kept and not kept.endswith(b"\n") else b""
    return kept + separator + f"{name}={value}\n\0".encode()
