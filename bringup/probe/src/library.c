/* Loading a vendor's runtime. */
#include "probe.h"

#include <dlfcn.h>
#include <stdio.h>

static void *library;

void *open_library(void)
{
    stage("dlopen");
    library = dlopen(text_argument("library"), RTLD_NOW);
    if (!library)
        give_up("%s", dlerror());
    stage("dlsym");
    return library;
}

void *find_symbol(const char *prefix, const char *name)
{
    char full_name[64];
    snprintf(full_name, sizeof full_name, "%s%s", prefix, name);
    void *symbol = dlsym(library, full_name);
    if (!symbol)
        give_up("the runtime has no %s", full_name);
    return symbol;
}

void require_success(int status)
{
    if (status < 0 && status > -256)
        give_up("returned %d", status);
    if (status != 0)
        give_up("returned 0x%x", (unsigned)status);
}
