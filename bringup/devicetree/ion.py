"""The nodes that give Sophgo's kernel its ION carveout."""

from bringup.devicetree.memory import reserved_regions
from bringup.devicetree.tree import Node, Tree

REGION_COMPATIBLE = "ion-region"
DRIVER_COMPATIBLE = "cvitek,cvitek-ion"
HEAP_COMPATIBLE = "cvitek,carveout"


def find_ion_heap(tree: Tree) -> Node | None:
    """The heap node, if it is enabled and its memory-region leads to a reservation."""
    reserved = {region.node.phandle for region in reserved_regions(tree)} - {None}
    for heap in tree.compatible_with(HEAP_COMPATIBLE):
        is_enabled = heap.is_enabled and (heap.parent is None or heap.parent.is_enabled)
        if is_enabled and heap.cell("memory-region") in reserved:
            return heap
    return None


def find_ion_region(tree: Tree) -> Node | None:
    nodes = [region.node for region in reserved_regions(tree)]
    if heap := find_ion_heap(tree):
        return next(node for node in nodes if node.phandle == heap.cell("memory-region"))
    return next((node for node in nodes if REGION_COMPATIBLE in node.strings("compatible")), None)
