#pragma once

#include <tuple>

#include "core/lru_cache.h"
#include "core/view.h"
#include "gpu/device.h"
#include "gpu/signal/steps.h"

namespace graft::gpu {

// Signals::recurse.
class Recursion {
 public:
  explicit Recursion(Device& device) : device_(device) {}

  void run(const View& in, const View& out, const Cascade& cascade, const View& before, const View& after,
           bool backward);
  void trim() { steps_.clear(); }

 private:
  struct Group;

  i64 chunk_length(const View& signals, const Cascade& cascade) const;
  void filter_chunks(const Group& group, const cuda::Chunks& chunks);
  void join_links(const Group& group, const cuda::Chunks& chunks);
  void join_level(cuda::Linking job, i64 rows);

  Device& device_;
  LruCache<std::tuple<Cascade, i64, i64>, StepTable> steps_{16};  // on the host, by chunk length and levels
};

}  // namespace graft::gpu
