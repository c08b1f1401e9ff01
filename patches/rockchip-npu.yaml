schema: 1
id: rockchip-npu
summary: Enable the Rockchip NPU with its IOMMU
edits:
  - enable_compatible:
      - rockchip,rknpu
      - rockchip,rk3562-rknpu
      - rockchip,rk3568-rknpu
      - rockchip,rk3576-rknpu
      - rockchip,rk3588-rknpu
    follow: [iommus]
