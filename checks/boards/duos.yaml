schema: 1
id: duos
name: Milk-V Duo S
match:
  compatible: ["cvitek,cv181x", "milkv,duo-s", "sophgo,sg2000"]
  memory_over: 256M
  memory_up_to: 512M
cpus: 1
npu:
  family: cvitek
  carveout: 170M
verified: Simulator and a staged board; no hardware
sources:
  - sophgo/build, sg2000_wevb_riscv64_sd/memmap.py
