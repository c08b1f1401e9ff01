schema: 1
signatures:
  - id: camera.tainted
    status: warn
    pattern: 'taints kernel'
    summary: An out-of-tree module is loaded
    fix: Nothing; this is a sample.
    source: Linux, kernel/module/main.c
    symptom_of: [npu.driver]
    matches: ['soph_tpu: loading out-of-tree module taints kernel.']
    ignores: ['Not tainted']
