# Any other board with this TPU, so that none is mistaken for a board without one.
schema: 1
id: cv18xx
name: Sophgo CV18xx board
match:
  compatible: ["cvitek,cv181x", "cvitek,cv180x", "sophgo,sg2000", "sophgo,sg2002", "sophgo,cv1800b"]
  devices: [/dev/cvi-tpu0]
  drivers: [cvi-tpu]
cpus: 1
npu:
  family: cvitek
verified: Simulator and a synthetic capture; no hardware
