#include "cpu/scratch.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/parallel.h"

namespace graft::cpu {

void parallel_for_with_scratch(Context& context, i64 count, i64 grain, i64 bytes,
                               FunctionRef<void(i64, i64, std::byte*)> body) {
  grain = std::max<i64>(grain, 1);
  const i64 threads = std::min<i64>(ceil_div(count, grain), thread_count());
  std::vector<Buffer> spaces;
  spaces.push_back(context.allocate(bytes));
  while (std::ssize(spaces) < threads) {
    Buffer space = bytes > 0 ? context.memory().try_allocate(bytes) : Buffer();
    if (bytes > 0 && !space.data()) break;
    spaces.push_back(std::move(space));
  }
  std::atomic<i64> next = 0;
  parallel_for(std::ssize(spaces), 1, [&](i64 own, i64 /*end*/) {
    for (i64 begin = 0; (begin = next.fetch_add(grain)) < count;) {
      body(begin, std::min(begin + grain, count), spaces[own].data());
    }
  });
}

}  // namespace graft::cpu
