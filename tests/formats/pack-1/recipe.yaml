schema: 1
id: door-camera
summary: Every kind of edit
edits:
  - ion: 96M
  - cma: 16M
  - enable: /tpu
  - disable: serial0
  - set: '/tpu:dma-coherent'
  - enable_compatible: ["cvitek,tpu"]
    follow: [iommus]
