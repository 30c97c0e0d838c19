// Labelling by union-find over the runs of each row, and the blob table from the runs of each label.
#include "backend/blobs.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "cpu/device.h"
#include "cpu/pixel_rows.h"

namespace graft::cpu {
namespace {

struct Run {
  i32 begin;
  i32 end;
};

// Masks are mostly background, which is skipped eight pixels at a time.
template <class Visit>
void for_each_run(const u8* pixels, i32 count, Visit visit) {
  constexpr std::array<u8, 8> background{};
  constexpr auto skip = static_cast<i32>(background.size());
  for (i32 at = 0; at < count;) {
    if (at + skip <= count && std::memcmp(pixels + at, background.data(), skip) == 0) {
      at += skip;
      continue;
    }
    while (at < count && pixels[at] == 0) ++at;
    const i32 begin = at;
    while (at < count && pixels[at] != 0) ++at;
    if (at > begin) visit(Run{begin, at});
  }
}

// The runs of a batch in raster order. The earlier of two roots wins, so a blob's root is its first run.
class RunForest {
 public:
  explicit RunForest(const Pixels& mask) : mask_(mask), first_(mask.images * mask.rows + 1) {
    const auto scan = [&](i64 image, i32 row, auto visit) {
      for_each_run(mask.row<u8>(image, row), mask.columns, visit);
    };
    for_each_pixel_row(mask, [&](i64 image, i32 row) {
      u32 count = 0;
      scan(image, row, [&](Run) { ++count; });
      first_[line(image, row) + 1] = count;
    });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    runs_.resize(first_.back());
    for_each_pixel_row(mask, [&](i64 image, i32 row) {
      Run* next = runs_.data() + first_[line(image, row)];
      scan(image, row, [&](Run run) { *next++ = run; });
    });
    parents_.resize(runs_.size());
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void link(bool diagonal) {
    for (i64 image = 0; image < mask_.images; ++image) {
      for (i32 row = 1; row < mask_.rows; ++row) link_upwards(line(image, row), diagonal ? 1 : 0);
    }
  }

  // Replaces each parent by its label, and gives the number of labels.
  u32 number() {
    u32 count = 0;
    for (u32 run = 0; run < parents_.size(); ++run)
      parents_[run] = parents_[run] == run ? ++count : parents_[parents_[run]];
    return count;
  }

  void paint(const Pixels& labels) const {
    for_each_pixel_row(labels, [&](i64 image, i32 row) {
      i32* out = labels.row<i32>(image, row);
      std::fill_n(out, labels.columns, 0);
      for (u32 run = first_[line(image, row)]; run < first_[line(image, row) + 1]; ++run) {
        std::fill(out + runs_[run].begin, out + runs_[run].end, static_cast<i32>(parents_[run]));
      }
    });
  }

 private:
  i64 line(i64 image, i32 row) const { return image * mask_.rows + row; }

  u32 find(u32 run) {
    while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
    return run;
  }

  void link_upwards(i64 at, i32 reach) {
    for (u32 above = first_[at - 1], run = first_[at]; above < first_[at] && run < first_[at + 1];) {
      if (runs_[above].begin < runs_[run].end + reach && runs_[run].begin < runs_[above].end + reach) {
        const auto [earlier, later] = std::minmax({find(above), find(run)});
        parents_[later] = earlier;
      }
      ++(runs_[above].end < runs_[run].end ? above : run);
    }
  }

  Pixels mask_;
  std::vector<u32> first_;  // Each row's first run.
  std::vector<Run> runs_;
  std::vector<u32> parents_;
};

struct Totals {
  BlobShape shape{};
  f64 minimum = INFINITY;
  f64 maximum = -INFINITY;
  f64 sum = 0;

  void add_run(i64 image, u32 row, u32 begin, u32 end) {
    const u64 length = end - begin;
    shape = {shape.area + length,
             shape.row_sum + length * row,
             shape.column_sum + length * (begin + end - 1) / 2,
             std::max(shape.not_image, ~static_cast<u64>(image)),
             std::max(shape.not_top, ~row),
             std::max(shape.not_left, ~begin),
             std::max(shape.bottom, row),
             std::max(shape.right, end - 1)};
  }

  void add_grey(f64 grey) {
    if (grey < minimum || std::isnan(grey)) minimum = grey;
    if (grey > maximum || std::isnan(grey)) maximum = grey;
    sum += grey;
  }
};

template <class T>
void measure_row(const Pixels& labels, const Pixels& grey, i64 image, i32 row, std::span<Totals> totals) {
  const i32* line = labels.row<i32>(image, row);
  for (i32 begin = 0, end = 0; begin < labels.columns; begin = end) {
    const i32 label = line[begin];
    while (end < labels.columns && line[end] == label) ++end;
    if (label < 1 || label > std::ssize(totals)) continue;
    Totals& blob = totals[label - 1];
    blob.add_run(image, row, begin, end);
    if (!grey.data) continue;
    for (const T value : std::span(grey.row<T>(image, row) + begin, end - begin)) blob.add_grey(value);
  }
}

class CpuBlobs final : public Blobs {
 public:
  void label(const Pixels& mask, bool diagonal, const Pixels& labels, u32* count) override {
    RunForest forest(mask);
    forest.link(diagonal);
    *count = forest.number();
    forest.paint(labels);
  }

  void measure(const Pixels& labels, Type grey_type, const Pixels& grey, i64 count, f64* table) override {
    std::vector<Totals> totals(count);
    with_pixel_type(grey_type, [&]<class T>(T) {
      for (i64 line = 0; line < labels.images * labels.rows; ++line) {
        measure_row<T>(labels, grey, line / labels.rows, line % labels.rows, totals);
      }
    });
    for (const Totals& blob : totals) {
      const BlobGreys greys{blob.minimum, blob.maximum, blob.sum / static_cast<f64>(blob.shape.area)};
      write_blob(blob.shape, grey.data ? greys : BlobGreys{NAN, NAN, NAN}, table);
      table += blob_columns;
    }
  }
};

}  // namespace

std::unique_ptr<Family> make_blobs(Device& /*device*/) { return std::make_unique<CpuBlobs>(); }

}  // namespace graft::cpu
