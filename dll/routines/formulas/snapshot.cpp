#include "routines/formulas/snapshot.h"

namespace graft::routines {

std::vector<Array> Snapshot::arrays() const {
  std::vector<Array> list;
  for (const Value& value : bound) {
    if (const Array* array = std::get_if<Array>(&value)) list.push_back(*array);
  }
  return list;
}

Snapshot Snapshot::without_arrays() const {
  Snapshot bare = *this;
  for (Value& value : bare.bound) {
    if (Array* array = std::get_if<Array>(&value)) array->drop_memory();
  }
  return bare;
}

Snapshot Snapshot::with_arrays(std::span<const Array> arrays) const {
  Snapshot whole = *this;
  std::size_t next = 0;
  for (Value& value : whole.bound) {
    if (std::holds_alternative<Array>(value)) value = arrays[next++];
  }
  return whole;
}

}  // namespace graft::routines
