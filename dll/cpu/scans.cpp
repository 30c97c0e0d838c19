#include "backend/scans.h"

#include <cstring>

#include "core/parallel.h"
#include "cpu/device.h"

namespace graft::cpu {
namespace {

constexpr i64 piece_values = 1 << 16;

template <class T, class Sum>
void sum_rows(const View& input, const View& output) {
  const i64 length = input.shape[1];
  parallel_for(input.shape[0], piece_values / length, [&](i64 first, i64 end) {
    const T* from = input.as<T>() + first * length;
    T* to = output.as<T>() + first * length;
    for (i64 row = first; row < end; ++row, from += length, to += length) {
      Sum sum = 0;
      for (i64 i = 0; i < length; ++i) to[i] = static_cast<T>(sum += from[i]);
    }
  });
}

// Walks down bands of neighbouring columns.
template <class T, class Sum>
void sum_columns(const View& input, const View& output) {
  constexpr i64 widest = 4096;
  const i64 length = input.shape[1], inner = input.shape[2];
  const i64 band = std::clamp(round_up(ceil_div(inner * input.shape[0], thread_count()), 64), i64{256}, widest);
  const i64 bands = ceil_div(inner, band);
  parallel_for(input.shape[0] * bands, piece_values / (length * std::min(inner, band)), [&](i64 first, i64 end) {
    std::array<Sum, widest> sums;
    for (i64 job = first; job < end; ++job) {
      const i64 left = job % bands * band, width = std::min(band, inner - left);
      const T* from = input.as<T>() + job / bands * length * inner + left;
      T* to = output.as<T>() + job / bands * length * inner + left;
      std::fill_n(sums.begin(), width, 0);
      for (i64 at = 0; at < length * inner; at += inner) {
        for (i64 i = 0; i < width; ++i) to[at + i] = static_cast<T>(sums[i] += from[at + i]);
      }
    }
  });
}

template <class T, class Sum>
void sum_middle_axis(const View& input, const View& output) {
  (input.shape[2] == 1 ? sum_rows<T, Sum> : sum_columns<T, Sum>)(input, output);
}

// Calls visit(tile, start, end) with each tile's range of the mask.
void for_each_tile(const View& mask, FunctionRef<void(i64, i64, i64)> visit) {
  parallel_for(mask.size(), 64 * Scans::mask_tile, [&](i64 first, i64 end) {
    for (i64 start = first; start < end; start += Scans::mask_tile) {
      visit(start / Scans::mask_tile, start, std::min(start + Scans::mask_tile, end));
    }
  });
}

// Eight bytes at a time: the sum carries into the top bit of each byte that is not zero, and the product adds those.
i64 count_nonzero(const u8* bytes, i64 size) {
  constexpr u64 ones = 0x0101010101010101, low_bits = 0x7f * ones;
  u64 count = 0;
  i64 i = 0;
  for (u64 word = 0; i + 8 <= size; i += 8) {
    std::memcpy(&word, bytes + i, sizeof word);
    count += ((((word & low_bits) + low_bits) | word) >> 7 & ones) * ones >> 56;
  }
  for (; i < size; ++i) count += bytes[i] != 0;
  return static_cast<i64>(count);
}

class CpuScans final : public Scans {
 public:
  void cumulative_sum(const View& input, const View& output) override {
    switch (input.type) {
      case Type::f32: return sum_middle_axis<f32, f64>(input, output);
      case Type::f64: return sum_middle_axis<f64, f64>(input, output);
      default: return sum_middle_axis<u64, u64>(input, output);
    }
  }

  void count_mask(const View& mask, const View& counts) override {
    for_each_tile(mask, [&](i64 tile, i64 start, i64 end) {
      counts.as<i64>()[tile] = count_nonzero(mask.as<u8>() + start, end - start);
    });
  }

  void list_mask(const View& mask, const View& totals, const View& positions) override {
    for_each_tile(mask, [&](i64 tile, i64 start, i64 end) {
      const u8* const bytes = mask.as<u8>();
      i64* next = positions.as<i64>() + std::min(tile > 0 ? totals.as<i64>()[tile - 1] : 0, positions.size());
      i64* const last = positions.as<i64>() + std::min(totals.as<i64>()[tile], positions.size());
      // Always writing, and moving on only if the byte is set, leaves no branch to mispredict.
      for (i64 i = start; i < end && next < last; ++i) {
        *next = i;
        next += bytes[i] != 0;
      }
      std::fill(next, last, end - 1);
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_scans(Device&) { return std::make_unique<CpuScans>(); }

}  // namespace graft::cpu
