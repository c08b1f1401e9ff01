schema: 1
id: licheerv-nano
name: Sipeed LicheeRV Nano
match:
  compatible: ["cvitek,cv181x", "sipeed,licheerv-nano", "sophgo,sg2002"]
  memory_over: 128M
  memory_up_to: 256M
  model_contains: LicheeRV
cpus: 1
npu:
  family: cvitek
  carveout: 75M
verified: Simulator and a synthetic capture; no hardware
sources:
  - sophgo/build, cv1812cp_sophpi_duo_sd/memmap.py
  - sipeed/NanoKVM issue 66 (some images use 105M)
