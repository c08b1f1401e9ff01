"""Log signatures, as checks/signatures/ states them, and finding them in a log."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

FindingId = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9-]*(\.[a-z0-9-]+)+$")]
NonEmpty = Annotated[str, msgspec.Meta(min_length=1)]
Examples = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
_MAX_LINE_LENGTH = 1000


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: FindingId
    status: Literal["warn", "fail"]
    pattern: NonEmpty
    summary: NonEmpty
    fix: NonEmpty
    source: NonEmpty
    matches: Examples
    ignores: Examples
    # Checks whose failure explains this message, which is then shown as their symptom.
    symptom_of: tuple[FindingId, ...] = ()

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except re.error as error:
            raise ValueError(f"the pattern is not a regular expression: {error}") from error
        for example in self.matches:
            if not self.find([example]):
                raise ValueError(f"{self.id} does not match its example {example!r}")
        if wrongly_matched := self.find(self.ignores):
            raise ValueError(f"{self.id} matches {wrongly_matched[0]!r}, which it should ignore")

    def find(self, log: Sequence[str]) -> list[str]:
        search = re.compile(self.pattern).search
        return [
            line[:_MAX_LINE_LENGTH].strip() for line in log if search(line, 0, _MAX_LINE_LENGTH)
        ]


class SignatureFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    schema: int
    signatures: tuple[Signature, ...]
