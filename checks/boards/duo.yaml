schema: 1
id: duo
name: Milk-V Duo 64M
match:
  compatible: ["cvitek,cv180x", "milkv,duo", "sophgo,cv1800b"]
  memory_up_to: 64M
cpus: 1
npu:
  family: cvitek
  carveout: 26.5M
verified: Simulator and a synthetic capture; no hardware
sources:
  - sophgo/build, memmap_ddr_64mb.py
