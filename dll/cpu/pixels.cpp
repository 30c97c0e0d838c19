#include "cpu/pixels.h"

#include <algorithm>

namespace graft::cpu {
namespace {

template <class T>
void pick_each(const std::vector<i32>& offsets, const void* row, void* picked) {
  std::ranges::transform(offsets, static_cast<T*>(picked), [=](i32 at) { return static_cast<const T*>(row)[at]; });
}

}  // namespace

Picker::Picker(std::vector<i32> offsets, i64 element_size, i64 row_length)
    : offsets_(std::move(offsets)), element_size_(element_size) {
  const i64 lanes = Shuffle::bytes / element_size;
  if (!platform::has_avx2() || row_length < lanes) return;
  for (i64 first = 0, end = 0; first < std::ssize(offsets_); first = end) {
    i64 low = offsets_[first];
    for (i64 high = low; end < std::min(std::ssize(offsets_), first + lanes); ++end) {
      high = std::max<i64>(high, offsets_[end]);
      if (high - std::min<i64>(low, offsets_[end]) >= lanes) break;
      low = std::min<i64>(low, offsets_[end]);
    }
    low = std::min(low, row_length - lanes);
    Shuffle shuffle{low * element_size, first * element_size};
    for (i64 at = 0; at < (end - first) * element_size; ++at) {
      shuffle.order[at] =
          static_cast<u8>((offsets_[first + at / element_size] - low) * element_size + at % element_size);
    }
    shuffles_.push_back(shuffle);
  }
  if (3 * shuffles_.size() > 2 * offsets_.size()) shuffles_ = {};
}

void Picker::pick(const void* row, void* picked) const {
  if (!shuffles_.empty()) return GRAFT_SIMD(shuffle_bytes)(row, shuffles_.data(), std::ssize(shuffles_), picked);
  (element_size_ == 1 ? pick_each<u8> : element_size_ == 2 ? pick_each<u16> : pick_each<f32>)(offsets_, row, picked);
}

}  // namespace graft::cpu
