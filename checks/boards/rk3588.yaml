schema: 1
id: rk3588
name: Rockchip RK3588 or RK3588S board
match:
  compatible: ["rockchip,rk3588", "rockchip,rk3588s"]
npu:
  family: rknn
verified: A test double on a staged board; no hardware
sources:
  - airockchip/rknn-llm, rknpu-driver 0.9.8
