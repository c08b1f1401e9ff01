/* INT8 GEMM on pinned CPU cores. */
#include "probe.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

/* This many sums stay in the first-level cache while B streams past. */
#define COLUMN_BLOCK 1024

static int core;

static void require_core(struct gemm *g)
{
    (void)g;
    int current = sched_getcpu();
    if (current != core) {
        stage("pin");
        give_up("pinned to core %d but running on core %d", core, current);
    }
}

static void pin(void)
{
    cpu_set_t *set = CPU_ALLOC(core + 1);
    size_t size = CPU_ALLOC_SIZE(core + 1);
    stage("pin");
    if (!set)
        give_up("out of memory");
    CPU_ZERO_S(size, set);
    CPU_SET_S(core, size, set);
    if (sched_setaffinity(0, size, set) != 0) {
        int cause = errno;
        report("errno", "%d", cause);
        give_up("sched_setaffinity: %s", strerror(cause));
    }
    CPU_FREE(set);
}

static void add_scaled_row(int32_t *restrict sums, const int8_t *restrict row, int8_t factor,
                           size_t count)
{
    for (size_t j = 0; j < count; j++)
        sums[j] += factor * row[j];
}

static void multiply(struct gemm *g)
{
    for (size_t column = 0; column < g->n; column += COLUMN_BLOCK) {
        size_t width = g->n - column < COLUMN_BLOCK ? g->n - column : COLUMN_BLOCK;
        for (size_t i = 0; i < g->m; i++) {
            int32_t *sums = g->c + i * g->n + column;
            memset(sums, 0, width * sizeof *sums);
            for (size_t p = 0; p < g->k; p++)
                add_scaled_row(sums, g->b + p * g->n + column, g->a[i * g->k + p], width);
        }
    }
}

static void gemm_on_core(int wanted)
{
    core = wanted;
    pin();
    struct gemm g = gemm_from_arguments();
    g.a = allocate(g.m, g.k);
    g.b = allocate(g.k, g.n);
    report("kernel", "portable");
    stage("the INT8 kernel");
    gemm_fill_inputs(&g);
    gemm_measure(&g, &(struct gemm_backend){require_core, multiply, require_core});
}

void cpu_gemm(void)
{
    gemm_on_core((int)number_argument("core"));
}

static void gemm_as_member(unsigned member)
{
    char key[32];
    snprintf(key, sizeof key, "core%u", member);
    gemm_on_core((int)number_argument(key));
}

void cpu_together(void)
{
    run_together(number_argument("cores"), gemm_as_member);
}
