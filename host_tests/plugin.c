/* Another library of the host's, which releases a handle twice from its destructor. */
#include <stdlib.h>

#include "graft.h"

typedef graft_status(GRAFT_CALL* Release)(void*);

static Release release;
static void* held;
static graft_status expected_again;

void hold_until_unloaded(Release release_function, void* handle, graft_status second_release) {
  release = release_function;
  held = handle;
  expected_again = second_release;
}

__attribute__((destructor)) static void unloading(void) {
  if (release(held) != GRAFT_OK) _Exit(3);
  if (release(held) != expected_again) _Exit(4);
}
