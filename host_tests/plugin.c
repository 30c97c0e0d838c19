/* Another library of the host's, which releases a handle from its destructor. */
#include "graft.h"

typedef graft_status(GRAFT_CALL* Release)(void*);

static Release release;
static void* held;

void hold_until_unloaded(Release release_function, void* handle) {
  release = release_function;
  held = handle;
}

__attribute__((destructor)) static void unloading(void) { release(held); }
