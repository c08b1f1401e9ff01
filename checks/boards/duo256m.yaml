schema: 1
id: duo256m
name: Milk-V Duo 256M
match:
  compatible: ["cvitek,cv181x", "milkv,duo256m", "sophgo,sg2002"]
  memory_over: 128M
  memory_up_to: 256M
cpus: 1
npu:
  family: cvitek
  carveout: 75M
verified: Simulator and a synthetic capture; no hardware
sources:
  - sophgo/build, cv1812cp_sophpi_duo_sd/memmap.py
