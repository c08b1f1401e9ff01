schema: 1
id: cma
summary: A 256 MiB CMA pool, for an NPU or a codec without an IOMMU
edits:
  - cma: 256M
