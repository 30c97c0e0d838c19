#pragma once

#include "core/function_ref.h"
#include "core/numbers.h"

namespace graft {

// How many threads parallel_for can use, the caller's included, within the limit of the call's context.
int thread_count();

// Calls body(begin, end) over [0, count), in pieces that start at multiples of `grain` and are `grain` long but for
// the last, on the caller's thread and the process's workers. The pieces do not depend on the number of threads.
// The first exception comes back to the caller. Calls may nest. Between pieces, it fails if the call is cancelled.
void parallel_for(i64 count, i64 grain, FunctionRef<void(i64, i64)> body, int most_threads = 64);

// Wakes the workers for a call that is about to come. They stay awake for a tenth of a millisecond.
void expect_parallel_for(int threads);

// Waking a thread takes as long as a short job, so a wait spins first. Tells whether the condition came true.
bool spin_until(FunctionRef<bool()> condition, int microseconds = 100);

}  // namespace graft
