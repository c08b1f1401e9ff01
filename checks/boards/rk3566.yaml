schema: 1
id: rk3566
name: Rockchip RK3566 or RK3568 board
match:
  compatible: ["rockchip,rk3566", "rockchip,rk3568"]
npu:
  family: rknn
verified: A test double on a staged board; no hardware
sources:
  - airockchip/rknn-llm, rknpu-driver 0.9.8
