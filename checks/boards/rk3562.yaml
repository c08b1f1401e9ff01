schema: 1
id: rk3562
name: Rockchip RK3562 board
match:
  compatible: ["rockchip,rk3562"]
npu:
  family: rknn
verified: A test double on a staged board; no hardware
sources:
  - airockchip/rknn-llm, rknpu-driver 0.9.8
