#include "backend/fft.h"

#include "backend/fft_roots.h"
#include "cpu/device.h"
#include "cpu/fft/lines.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

// At 64 bytes for each position, the lines in hand stay in the second-level cache.
constexpr i64 longest_line = 8192;
constexpr i64 values_per_piece = 1 << 15;
constexpr i64 most_lanes = 8;

int next_radix(i64 length) {
  if (length % 8 == 0 && length % 32 != 16) return 8;
  return length % 4 == 0 ? 4 : static_cast<int>(prime_factors(length).back());
}

template <class Real>
std::shared_ptr<FftTables<Real>> make_tables(i64 length) {
  auto tables = std::make_shared<FftTables<Real>>();
  tables->places = {0};
  while (length > 1) {
    const int radix = next_radix(length);
    auto& level = tables->levels.emplace_back(typename FftTables<Real>::Level{radix, length / radix});
    for (int j = 0; j < radix; ++j) level.roots.emplace_back(unit_root(j, radix));
    for (i64 k = 0; k < level.rest; ++k) {
      for (int j = 1; j < radix; ++j) level.twiddles.emplace_back(unit_root(j * k, length));
    }
    const std::size_t known = tables->places.size();
    for (std::size_t k = known; k < known * radix; ++k)
      tables->places.push_back(tables->places[k - known] + level.rest);
    length = level.rest;
  }
  return tables;
}

class CpuFft final : public Fft {
 public:
  explicit CpuFft(Device& device) : Fft(device), device_(device) {}

  void trim() override {
    Fft::trim();
    narrow_.clear();
    wide_.clear();
  }

 private:
  // A few lines would leave lanes idle, which the parts of a line fill.
  FftLimits limits(bool /*wide*/, bool /*across*/, i64 lines) const override {
    return {lines < 3 ? 256 : longest_line, longest_line};
  }

  void run(const FftPass& pass) override { pass.wide ? run_with(wide_, pass) : run_with(narrow_, pass); }

  template <class Real>
  void run_with(LruCache<i64, FftTables<Real>>& cache, const FftPass& pass) {
    const auto tables = cache.get(pass.radix, [&] { return make_tables<Real>(pass.radix); });
    const i64 grain = round_up(ceil_div(values_per_piece, pass.radix), most_lanes);
    parallel_for_with_scratch(device_, pass.lines(), grain, scratch_bytes(pass),
                              [&](i64 begin, i64 end, std::byte* scratch) {
                                GRAFT_SIMD(transform_lines<Real>)(pass, *tables, begin, end, scratch);
                              });
  }

  Device& device_;
  LruCache<i64, FftTables<f32>> narrow_{32};
  LruCache<i64, FftTables<f64>> wide_{32};
};

}  // namespace

std::unique_ptr<Family> make_fft(Device& device) { return std::make_unique<CpuFft>(device); }

}  // namespace graft::cpu
