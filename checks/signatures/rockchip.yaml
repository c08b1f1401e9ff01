schema: 1
signatures:
  - id: rockchip.job-timeout
    status: warn
    pattern: 'RKNPU.*(job timeout, flags:|failed to wait job)'
    summary: An NPU job has timed out since boot
    fix: Update the kernel to one with driver 0.9.8, and remove any NPU overclock.
    source: airockchip/rknn-llm, rknpu-driver 0.9.8, rknpu_job.c
    symptom_of: [npu.cores, npu.gemm]
    matches:
      - 'RKNPU: job timeout, flags: 0x0, irq status: 0x0'
    ignores:
      # The driver maps that region anyway.
      - "RKNPU fdab0000.npu: can't request region for resource [mem 0xfdab0000-0xfdabffff]"

  - id: rockchip.node-incomplete
    status: warn
    pattern: 'failed to get (vdd regulator|clk source) for rknpu|no npu npu\d_irq in dts'
    summary: The NPU's node lacks a supply, a clock or an interrupt
    fix: Boot the device tree that came with this kernel.
    source: airockchip/rknn-llm, rknpu-driver 0.9.8, rknpu_drv.c
    symptom_of: [npu.driver, npu.cores]
    matches:
      - 'RKNPU fdab0000.npu: failed to get vdd regulator for rknpu: -517'
    ignores:
      - 'RKNPU fdab0000.npu: failed to initialize power model'
