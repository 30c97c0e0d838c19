#include "backend/histograms.h"

#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

template <class Edge>
class Bins {
 public:
  explicit Bins(const View& edges)
      : edges_(edges.as<Edge>()),
        count_(edges.size() - 1),
        low_(edges_[0]),
        high_(edges_[count_]),
        scale_(static_cast<Edge>(count_) / (high_ - low_)) {}

  // Guesses that the bins are even, and searches if that was wrong.
  void add(Edge value, i64 times, i64* counts) const {
    if (!(value >= low_ && value <= high_)) return;
    const Edge estimate = (value - low_) * scale_;
    i64 bin = estimate < static_cast<Edge>(count_ - 1) ? static_cast<i64>(estimate) : count_ - 1;
    if (value < edges_[bin] || value >= edges_[bin + 1])
      bin = std::upper_bound(edges_, edges_ + count_, value) - edges_ - 1;
    counts[bin] += times;
  }

 private:
  const Edge* edges_;
  i64 count_;
  Edge low_, high_, scale_;
};

template <class T, class Edge>
void count_values(const std::byte* data, i64 size, const View* edges, i64* counts) {
  const Bins<Edge> bins(*edges);
  const T* values = reinterpret_cast<const T*>(data);
  for (i64 i = 0; i < size; ++i) bins.add(values[i], 1, counts);
}

// Neighbours go to different tables, or on a flat image each count would wait for the one before.
void count_bytes(const std::byte* data, i64 size, const View* edges, i64* counts) {
  const u8* values = reinterpret_cast<const u8*>(data);
  std::array<std::array<u32, 4>, 256> tables{};
  i64 i = 0;
  for (; i + 4 <= size; i += 4) {
    ++tables[values[i]][0];
    ++tables[values[i + 1]][1];
    ++tables[values[i + 2]][2];
    ++tables[values[i + 3]][3];
  }
  for (; i < size; ++i) ++tables[values[i]][0];
  for (int value = 0; value < 256; ++value) {
    const i64 times = tables[value][0] + tables[value][1] + tables[value][2] + tables[value][3];
    if (edges) {
      Bins<f32>(*edges).add(static_cast<f32>(value), times, counts);
    } else {
      counts[value] += times;
    }
  }
}

class CpuHistograms final : public Histograms {
 public:
  explicit CpuHistograms(Device& device) : device_(device) {}

  void count(const View& rows, const View* edges, const View& counts) override {
    const auto count_piece = rows.type == Type::u8    ? count_bytes
                             : rows.type == Type::u16 ? count_values<u16, f32>
                             : rows.type == Type::f32 ? count_values<f32, f32>
                                                      : count_values<f64, f64>;
    const i64 length = rows.shape[1], bins = counts.shape[1], size = size_of(rows.type);
    const i64 piece = std::max<i64>(1 << 18, 16 * bins);
    const i64 row_pieces = ceil_div(length, piece);
    if (row_pieces == 1) {
      return parallel_for(rows.shape[0], piece / length, [&](i64 first, i64 end) {
        for (i64 row = first; row < end; ++row) {
          i64* totals = counts.as<i64>() + row * bins;
          std::fill_n(totals, bins, 0);
          count_piece(rows.data + row * length * size, length, edges, totals);
        }
      });
    }
    std::mutex adding;
    const auto add_piece = [&](i64 number, i64 /*end*/, std::byte* scratch) {
      const i64 row = number / row_pieces, start = number % row_pieces * piece;
      i64* const found = reinterpret_cast<i64*>(scratch);
      std::fill_n(found, bins, 0);
      count_piece(rows.data + (row * length + start) * size, std::min(piece, length - start), edges, found);
      i64* const totals = counts.as<i64>() + row * bins;
      const std::lock_guard lock(adding);
      for (i64 bin = 0; bin < bins; ++bin) totals[bin] += found[bin];
    };
    std::fill_n(counts.as<i64>(), counts.size(), 0);
    parallel_for_with_scratch(device_, rows.shape[0] * row_pieces, 1, bins * i64{sizeof(i64)}, add_piece);
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_histograms(Device& device) { return std::make_unique<CpuHistograms>(device); }

}  // namespace graft::cpu
