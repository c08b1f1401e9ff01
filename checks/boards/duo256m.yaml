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
verified: The vendor's simulator and staged boards over SSH; never on hardware
sources:
  - sophgo/build, cv1812cp_sophpi_duo_sd/memmap.py
