#pragma once

#include <algorithm>
#include <vector>

#include "backend/context.h"
#include "core/parallel.h"

namespace graft {

// Writes entry(0), entry(1)... to the context's memory. It works in pieces, since no budget counts the host's memory.
template <class T, class Entry>
void write_table(Context& context, std::byte* table, i64 count, Entry entry) {
  constexpr i64 entry_bytes = sizeof(T);
  std::vector<T> piece(std::min(count, (1 << 20) / entry_bytes));
  for (i64 first = 0; first < count; first += std::ssize(piece)) {
    const i64 size = std::min<i64>(std::ssize(piece), count - first);
    parallel_for(size, 1 << 13, [&](i64 begin, i64 end) {
      for (i64 k = begin; k < end; ++k) piece[k] = static_cast<T>(entry(first + k));
    });
    context.upload(table + first * entry_bytes, HostView::of_bytes(piece.data(), size * entry_bytes));
  }
}

}  // namespace graft
