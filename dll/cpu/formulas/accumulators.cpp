#include "cpu/formulas/accumulators.h"

#include <atomic>

namespace graft::cpu {
namespace {

using formula::Gathered;

constexpr i64 longest_copy = 1 << 15;

template <class T, bool sums>
struct Rule {
  using Word = T;

  static void apply(u64& total, T value) { total = sums ? total + value : std::max<u64>(total, value); }

  static void apply_shared(T& total, T value) {
    if (value == 0) return;
    const std::atomic_ref<T> shared(total);
    if constexpr (sums) {
      shared.fetch_add(value, std::memory_order_relaxed);
    } else {
      for (T seen = shared.load(std::memory_order_relaxed);
           seen < value && !shared.compare_exchange_weak(seen, value);) {
      }
    }
  }
};

template <class Body>
void with_rule(const Gathered& array, Body body) {
  if (array.use == Gathered::Use::sum) return body(Rule<u64, true>());
  return size_of(array.type) == 8 ? body(Rule<u64, false>()) : body(Rule<u32, false>());
}

i64 length_of_copy(const BoundPass& bound, int number) {
  const i64 length = bound.gathered(number).size();
  return bound.pass.gathered[number].accumulates() && length <= longest_copy ? length : 0;
}

}  // namespace

Accumulators::Accumulators(const BoundPass& bound, i64 elements) : bound_(bound) {
  if (bound.work.accumulations == 0) return;
  for (int number = 0; number < std::ssize(bound.pass.gathered); ++number) {
    const i64 length = length_of_copy(bound, number);
    copies_.emplace_back(static_cast<f64>(elements) * bound.work.accumulations >= static_cast<f64>(length) ? length
                                                                                                           : 0);
  }
}

i64 Accumulators::least_elements(const BoundPass& bound) {
  i64 total = 0;
  for (int number = 0; number < std::ssize(bound.pass.gathered); ++number) total += length_of_copy(bound, number);
  return static_cast<i64>(16 * static_cast<f64>(total) / std::max(bound.work.accumulations, 1.0));
}

void Accumulators::accumulate(int number, const void* offsets, const i32* valid, const void* values, int lanes) {
  with_rule(bound_.pass.gathered[number], [&]<class R>(R) {
    using Word = typename R::Word;
    const auto each_lane = [&](auto apply) {
      for (int lane = 0; lane < lanes; ++lane) {
        const i64 offset =
            bound_.pass.wide ? static_cast<const i64*>(offsets)[lane] : static_cast<const i32*>(offsets)[lane];
        if (valid[lane]) apply(offset, static_cast<const Word*>(values)[lane]);
      }
    };
    if (u64* copy = copies_[number].data())
      return each_lane([&](i64 offset, Word value) { R::apply(copy[offset], value); });
    Word* shared = bound_.gathered(number).as<Word>();
    each_lane([&](i64 offset, Word value) { R::apply_shared(shared[offset], value); });
  });
}

void Accumulators::flush() {
  for (int number = 0; number < std::ssize(copies_); ++number) {
    with_rule(bound_.pass.gathered[number], [&]<class R>(R) {
      using Word = typename R::Word;
      for (std::size_t at = 0; at < copies_[number].size(); ++at)
        R::apply_shared(bound_.gathered(number).as<Word>()[at], static_cast<Word>(copies_[number][at]));
    });
  }
}

}  // namespace graft::cpu
