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
    Buffer space = context.allocate(bytes, Need::optional);
    if (bytes > 0 && !space.data()) break;
    spaces.push_back(std::move(space));
  }
  std::vector<std::atomic<bool>> taken(spaces.size());
  const auto with_space = [&](i64 begin, i64 end) {
    // There is one for each thread. A thread tries the same one first each time, which is then in its cache.
    std::size_t own = calling_thread() % spaces.size();
    while (taken[own].exchange(true)) own = (own + 1) % spaces.size();
    const AtScopeEnd give_back([&] { taken[own] = false; });
    body(begin, end, spaces[own].data());
  };
  parallel_for(count, grain, with_space, static_cast<int>(spaces.size()));
}

}  // namespace graft::cpu
