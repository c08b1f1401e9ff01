"""Where Linux would put a tree's reservations: fixed ones first, then from the top down."""

from collections.abc import Sequence
from dataclasses import dataclass

from bringup.devicetree.memory import Region, Span, ram_banks, reserved_regions
from bringup.devicetree.tree import Tree
from bringup.units import MIB

CMA_ALIGNMENT = 2 * MIB  # a page block; kernels before 5.18 want twice that
_DEFAULT_ALIGNMENT = 64  # a cache line


@dataclass(frozen=True)
class Placement:
    region: Region
    spans: tuple[Span, ...]  # empty: it does not fit, or the RAM is unknown
    room_bytes: int = 0  # the largest free block that it could have used


@dataclass(frozen=True)
class Layout:
    ram: Sequence[Span]
    placements: Sequence[Placement]
    free: Sequence[Span]

    @property
    def ram_bytes(self) -> int:
        return sum(bank.size for bank in self.ram)

    @property
    def linux_bytes(self) -> int:
        return sum(span.size for span in self.free)

    def bytes_of(self, region: Region) -> int:
        """How much RAM a region asks for; a fixed one may lie partly or wholly outside it."""
        if not region.fixed:
            return region.size
        pairs = ((span, bank) for span in region.fixed for bank in self.ram)
        return sum(max(0, min(a.end, b.end) - max(a.start, b.start)) for a, b in pairs)


def lay_out(tree: Tree, ram: Sequence[Span] = ()) -> Layout:
    """`ram` is the board's real memory, which a bootloader writes over the tree's."""
    ram = ram or ram_banks(tree)
    regions, free = reserved_regions(tree), list(ram)
    fixed = [span for region in regions for span in region.fixed]
    for span in fixed + [Span(*entry) for entry in tree.reservations]:
        free = _without(free, span)
    placements = []
    for region in regions:
        if region.fixed or region.malformed or not region.size:
            placements.append(Placement(region, tuple(span for span in region.fixed if span.size)))
            continue
        placements.append(placement := _place(region, free))
        free = _without(free, placement.spans[0]) if placement.spans else free
    return Layout(ram, placements, free)


def _place(region: Region, free: Sequence[Span]) -> Placement:
    alignment = max(region.alignment or _DEFAULT_ALIGNMENT, CMA_ALIGNMENT if region.is_cma else 1)
    room = 0
    for allowed in region.allowed or (Span(0, 1 << 64),):
        for block in sorted(free, reverse=True):
            low, high = max(block.start, allowed.start), min(block.end, allowed.end)
            start = (high - region.size) // alignment * alignment
            if start >= low:
                return Placement(region, (Span(start, region.size),))
            room = max(room, high - low)
    return Placement(region, (), room)


def _without(free: Sequence[Span], taken: Span) -> list[Span]:
    left = []
    for block in free:
        if not block.overlaps(taken):
            left.append(block)
            continue
        pieces = (
            Span(block.start, taken.start - block.start),
            Span(taken.end, block.end - taken.end),
        )
        left += [piece for piece in pieces if piece.size > 0]
    return left
