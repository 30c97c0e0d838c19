// Two views share a byte when a sum of their strides, each taken a bounded number of times, equals the distance
// between their ends. That is a knapsack problem, but array strides nest, so a short search settles it.
#include "core/overlap.h"

#include <cstdlib>
#include <map>
#include <numeric>
#include <vector>

namespace graft {
namespace {

class StrideSum {
 public:
  void allow(i64 stride, i64 times) {
    if (stride != 0 && times > 0) times_[std::abs(stride)] += times;
  }

  bool may_equal(i64 target) {
    Term rest{};
    for (const auto& [stride, times] : times_) {
      rest = {stride, times, rest.reach + rest.stride * rest.times, std::gcd(rest.divisor, stride)};
      terms_.push_back(rest);
    }
    return search(std::ssize(terms_) - 1, target);
  }

 private:
  struct Term {
    i64 stride, times;
    i64 reach;    // the largest sum of the shorter strides
    i64 divisor;  // of this stride and the shorter ones
  };

  bool search(i64 index, i64 target) {
    if (index < 0) return target == 0;
    const Term& term = terms_[index];
    if (target % term.divisor != 0) return false;
    const i64 most = std::min(term.times, target / term.stride);
    for (i64 times = ceil_div(std::max<i64>(target - term.reach, 0), term.stride); times <= most; ++times) {
      if (--patience_ < 0 || search(index - 1, target - times * term.stride)) return true;
    }
    return false;
  }

  std::map<i64, i64> times_;
  std::vector<Term> terms_;
  int patience_ = 100'000;
};

i64 first_byte(const View& view) {
  return reinterpret_cast<std::intptr_t>(view.data) + view.lowest() * size_of(view.type);
}
i64 last_byte(const View& view) {
  return reinterpret_cast<std::intptr_t>(view.data) + (view.highest() + 1) * size_of(view.type) - 1;
}

}  // namespace

bool overlaps(const View& first, const View& second) {
  const i64 distance = last_byte(second) - first_byte(first);
  if (distance < 0 || last_byte(first) < first_byte(second) || first.empty() || second.empty()) return false;
  StrideSum sum;
  for (const View* view : {&first, &second}) {
    sum.allow(1, size_of(view->type) - 1);
    for (int axis = 0; axis < view->rank(); ++axis) {
      sum.allow(view->strides[axis] * size_of(view->type), view->shape[axis] - 1);
    }
  }
  return sum.may_equal(distance);
}

bool same_elements(const View& first, const View& second) {
  if (first.data != second.data || size_of(first.type) != size_of(second.type) || first.shape != second.shape)
    return false;
  for (int axis = 0; axis < first.rank(); ++axis) {
    if (first.shape[axis] > 1 && first.strides[axis] != second.strides[axis]) return false;
  }
  return true;
}

// Counts a distance in steps along the whole's axes, the longest first, with the bytes of an element as the last.
bool is_part_of(const View& part, const View& whole) {
  std::vector<std::pair<i64, i64>> axes{{1, size_of(whole.type)}};  // stride and size, the shortest first
  const Dims order = axes_by_stride(whole.strides);
  for (int at = order.size() - 1; at >= 0; --at) {
    const auto axis = static_cast<int>(order[at]);
    const i64 stride = std::abs(whole.strides[axis]) * size_of(whole.type);
    if (whole.shape[axis] == 1 || stride == 0) continue;
    if (stride == axes.back().first * axes.back().second) {
      axes.back().second *= whole.shape[axis];
    } else {
      axes.emplace_back(stride, whole.shape[axis]);
    }
  }
  const auto advance = [&](i64 bytes, i64 times) {
    for (auto axis = axes.rbegin(); axis != axes.rend(); bytes %= axis->first, ++axis)
      axis->second -= bytes / axis->first * times;
  };
  const i64 start =
      part.data + part.lowest() * size_of(part.type) - (whole.data + whole.lowest() * size_of(whole.type));
  advance(start, 1);
  advance(1, size_of(part.type) - 1);
  for (int axis = 0; axis < part.rank(); ++axis)
    advance(std::abs(part.strides[axis]) * size_of(part.type), part.shape[axis] - 1);
  return start >= 0 && std::ranges::all_of(axes, [](const auto& axis) { return axis.second > 0; });
}

bool overlaps_itself(const Dims& shape, const Dims& strides, i64 element_size) {
  if (shape.product() == 0) return false;
  const Dims order = axes_by_stride(strides);
  i64 covered = element_size;
  for (int at = order.size() - 1; at >= 0; --at) {
    const auto axis = static_cast<int>(order[at]);
    if (shape[axis] == 1) continue;
    if (std::abs(strides[axis]) < covered) return true;
    covered += std::abs(strides[axis]) * (shape[axis] - 1);
  }
  return false;
}

}  // namespace graft
