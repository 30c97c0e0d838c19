// Labelling by union-find over the runs of each row, and the blob table from the runs of each label.
#include "backend/blobs.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>

#include "cpu/device.h"
#include "cpu/pixel_rows.h"

namespace graft::cpu {
namespace {

struct Run {
  i32 begin;
  i32 end;
};

// A list that counts against the context's budget. Its items start undefined.
template <class T>
class List : public std::span<T> {
 public:
  List(Context& context, i64 count) : List(context.allocate(count * i64{sizeof(T)}), count) {}

 private:
  List(Buffer buffer, i64 count) : std::span<T>(buffer.as<T>(), count), buffer_(std::move(buffer)) {}

  Buffer buffer_;
};

constexpr i32 word_bits = 32;

// One bit for each of up to word_bits bytes that is not zero.
u32 pack_word(const u8* pixels, i32 count) {
  std::array<u64, word_bits / 8> eights{};
  if (count >= word_bits) {
    std::memcpy(eights.data(), pixels, word_bits);
  } else {
    std::memcpy(eights.data(), pixels, count);
  }
  constexpr u64 low_bits = 0x7F7F7F7F7F7F7F7F;
  u32 bits = 0;
  for (int shift = 0; const u64 bytes : eights) {
    const u64 high_bits = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
    bits |= static_cast<u32>(high_bits * 0x0002040810204081 >> 56) << shift;
    shift += 8;
  }
  return bits;
}

// The mask, read once: its runs are counted and then listed, and another thread may change it in between.
class PackedMask {
 public:
  PackedMask(Context& context, const Image& mask)
      : columns_(mask.columns()),
        row_words_(ceil_div(columns_, word_bits)),
        words_(context, mask.count * mask.height * row_words_) {
    for_each_pixel_row(mask, [&](i64 image, i32 row) {
      u32* word = &words_[(image * mask.height + row) * row_words_];
      for (i32 x = 0; x < columns_; x += word_bits) *word++ = pack_word(mask.row<u8>(image, row) + x, columns_ - x);
    });
  }

  u32 count_runs(i64 line) const {
    u32 count = 0;
    for_each_word(line, [&](i32 /*column*/, u32 bits, u32 edges) { count += std::popcount(bits & edges); });
    return count;
  }

  void list_runs(i64 line, Run* next) const {
    for_each_word(line, [&](i32 column, u32 bits, u32 edges) {
      for (; edges != 0; edges &= edges - 1) {
        const int bit = std::countr_zero(edges);
        if ((bits >> bit & 1) != 0) {
          *next++ = {column + bit, columns_};
        } else {
          next[-1].end = column + bit;
        }
      }
    });
  }

 private:
  // Calls visit(first column, bits, the bits that differ from the pixel before).
  template <class Visit>
  void for_each_word(i64 line, Visit visit) const {
    u32 before = 0;
    for (i32 column = 0; const u32 bits : words_.subspan(line * row_words_, row_words_)) {
      if ((bits | before) != 0) visit(column, bits, bits ^ (bits << 1 | before));
      before = bits >> (word_bits - 1);
      column += word_bits;
    }
  }

  i32 columns_;
  i64 row_words_;
  List<u32> words_;
};

// The runs of a batch in raster order. The earlier of two roots wins, so a blob's root is its first run.
class RunForest {
 public:
  RunForest(Context& context, const Image& mask)
      : mask_(mask),
        packed_(context, mask),
        first_(count_runs(context)),
        runs_(context, first_.back()),
        parents_(context, first_.back()) {
    for_each_pixel_row(mask, [&](i64 image, i32 row) {
      packed_.list_runs(line(image, row), runs_.data() + first_[line(image, row)]);
    });
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void link(Blobs::Adjacency adjacency) {
    const i32 steps = adjacency.connectivity;
    for (i64 image = 0; image < mask_.count; ++image) {
      for (i32 row = 0; row < mask_.rows(); ++row) {
        if (row > 0) link_lines(line(image, row), line(image, row - 1), steps > 1 ? 1 : 0);
        if (image % adjacency.depth == 0) continue;
        for (i32 other = std::max(row - 1, 0); other < std::min(row + 2, mask_.rows()); ++other) {
          const i32 spare = steps - 1 - std::abs(other - row);
          if (spare >= 0) link_lines(line(image, row), line(image - 1, other), std::min(spare, 1));
        }
      }
    }
  }

  // Replaces each parent by its label, and gives the number of labels.
  u32 number() {
    u32 count = 0;
    for (u32 run = 0; run < parents_.size(); ++run)
      parents_[run] = parents_[run] == run ? ++count : parents_[parents_[run]];
    return count;
  }

  void paint(const Image& labels) const {
    for_each_pixel_row(labels, [&](i64 image, i32 row) {
      i32* out = labels.row<i32>(image, row);
      std::fill_n(out, labels.columns(), 0);
      for (u32 run = first_[line(image, row)]; run < first_[line(image, row) + 1]; ++run) {
        std::fill(out + runs_[run].begin, out + runs_[run].end, static_cast<i32>(parents_[run]));
      }
    });
  }

 private:
  i64 line(i64 image, i32 row) const { return image * mask_.rows() + row; }

  List<u32> count_runs(Context& context) const {
    List<u32> first(context, mask_.count * mask_.height + 1);
    first[0] = 0;
    for_each_pixel_row(mask_,
                       [&](i64 image, i32 row) { first[line(image, row) + 1] = packed_.count_runs(line(image, row)); });
    std::partial_sum(first.begin(), first.end(), first.begin());
    return first;
  }

  u32 find(u32 run) {
    while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
    return run;
  }

  void link_lines(i64 at, i64 before, i32 reach) {
    for (u32 above = first_[before], run = first_[at]; above < first_[before + 1] && run < first_[at + 1];) {
      if (runs_[above].begin < runs_[run].end + reach && runs_[run].begin < runs_[above].end + reach) {
        const auto [earlier, later] = std::minmax({find(above), find(run)});
        parents_[later] = earlier;
      }
      ++(runs_[above].end < runs_[run].end ? above : run);
    }
  }

  Image mask_;
  PackedMask packed_;
  List<u32> first_;  // Each row's first run.
  List<Run> runs_;
  List<u32> parents_;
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
void measure_row(const Image& labels, const Image& grey, i64 image, i32 row, std::span<Totals> totals) {
  const i32* line = labels.row<i32>(image, row);
  for (i32 begin = 0, end = 0; begin < labels.columns(); begin = end) {
    const i32 label = line[begin];
    end = begin + 1;
    while (end < labels.columns() && line[end] == label) ++end;
    if (label < 1 || label > std::ssize(totals)) continue;
    Totals& blob = totals[label - 1];
    blob.add_run(image, row, begin, end);
    if (!grey.data) continue;
    for (const T value : std::span(grey.row<T>(image, row) + begin, end - begin)) blob.add_grey(value);
  }
}

class CpuBlobs final : public Blobs {
 public:
  explicit CpuBlobs(Context& context) : context_(context) {}

  void label(const Image& mask, Adjacency adjacency, const Image& labels, u32* count) override {
    RunForest forest(context_, mask);
    forest.link(adjacency);
    *count = forest.number();
    forest.paint(labels);
  }

  void measure(const Image& labels, const Image& grey, i64 count, f64* table) override {
    const List<Totals> totals(context_, count);
    std::ranges::uninitialized_fill(totals, Totals{});
    const auto measure_rows = [&]<class T>(T) {
      for (i64 line = 0; line < labels.count * labels.rows(); ++line) {
        measure_row<T>(labels, grey, line / labels.rows(), line % labels.rows(), totals);
      }
    };
    if (grey.type == Type::f64) {
      measure_rows(f64{});
    } else {
      with_pixel_type(grey.type, measure_rows);
    }
    for (const Totals& blob : totals) {
      const BlobGreys greys{blob.minimum, blob.maximum, blob.sum / static_cast<f64>(blob.shape.area)};
      write_blob(blob.shape, grey.data ? greys : BlobGreys{NAN, NAN, NAN}, table);
      table += blob_columns;
    }
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Family> make_blobs(Device& device) { return std::make_unique<CpuBlobs>(device); }

}  // namespace graft::cpu
