schema: 1
id: door-camera
name: Door camera
match:
  compatible: ["cvitek,cv181x"]
  memory_over: 256M
  memory_up_to: 512M
  model_contains: DuoS
  devices: []
cpus: 1
npu:
  family: cvitek
  carveout: 96M
verified: A sample for tests
sources: [none]
