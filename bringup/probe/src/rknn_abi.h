/* The records of librknnrt's matmul interface, from 1.5.2 to 2.x. */
#ifndef BRINGUP_RKNN_ABI_H
#define BRINGUP_RKNN_ABI_H

#include <stddef.h>
#include <stdint.h>

enum { MATMUL_FP16 = 1, MATMUL_INT8 = 2, MATMUL_INT4 = 10 };
enum { SYNC_TO_DEVICE = 1, SYNC_FROM_DEVICE = 2 };

typedef uintptr_t rknn_context;

/* 1.x reads the first 24 bytes. 2.x splits each layout word in two, with the layout in the low
 * half, so one zeroed record serves every version. */
struct matmul_request {
    int32_t m, k, n, type, b_is_native, ac_are_native;
    uint8_t zeros[40];
};

struct tensor {
    char name[256];
    uint32_t rank, dims[16], size;
    int32_t type;
};

struct matmul_tensors {
    struct tensor a, b, c;
};

struct npu_memory {
    uint8_t *bytes;
    uint64_t physical_address;
    int32_t fd, offset;
    uint32_t size, flags;
    void *private_data;
};

_Static_assert(sizeof(struct matmul_request) == 64, "matmul request");
_Static_assert(offsetof(struct matmul_request, ac_are_native) == 20, "matmul request");
_Static_assert(offsetof(struct tensor, size) == 324, "tensor");
_Static_assert(sizeof(struct matmul_tensors) == 996, "tensors");
_Static_assert(sizeof(struct npu_memory) == 40, "memory");
_Static_assert(offsetof(struct npu_memory, size) == 24, "memory");

#endif
