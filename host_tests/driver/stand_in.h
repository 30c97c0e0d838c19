// A stand-in for the NVIDIA driver, built as libcuda.so.1 and nvcuda.dll, so that the GPU back end is tested with no
// GPU and the shipped library needs no switch for it. It is stricter than the real one:
//
// - device addresses cannot be read by the host, and copies wait in their stream until something flushes it;
// - each thread has its own stack of contexts, and a call with none current is a breach;
// - images are checked for their version and target, and launches for their limits and their work;
// - PTX is interpreted (see ptx/), and a kernel faults at any access outside its memory, read of what was
//   never written, race in shared memory, or barrier or shuffle that some threads miss. The cause goes to stderr.
//
// Of a fatbin, the PTX is run. A launch that cannot be run fails; only `skips_kernels` lets one pass unrun.
//
// GRAFT_STAND_IN names its profile (see profiles.h). If GRAFT_STAND_IN_PTX names a folder, PTX is also written there.
#pragma once

#include <cstdint>

struct StandInControl {
  // Set by a test: the call with this number, and with `keeps_failing` every later one, gives `failure`.
  std::int64_t failing_call, failure, keeps_failing;
  std::int64_t most_threads;   // the work limit of a launch, or 0 for none
  std::int64_t skips_kernels;  // launches are checked and counted, and nothing runs. GRAFT_STAND_IN_SKIP also sets it
  std::int64_t holds_work;     // asking about a stream no longer runs it

  std::int64_t calls;
  std::int64_t live_objects;  // blocks, pins, streams, events, modules and retained contexts
  std::int64_t device_bytes, pinned_bytes;
  std::int64_t launches, threads, graph_launches;
  std::int64_t f64_operations;  // of the kernels that ran, counting all of a warp's lanes
  std::int64_t synchronisations, flushes;
  std::int64_t contexts_pushed;         // over all threads
  std::int64_t loaded_without_dialogs;  // on Windows
  std::int64_t breaches;
  char last_breach[256];
};

// Exported as `stand_in_control`.
using GetStandInControl = StandInControl* (*)();
