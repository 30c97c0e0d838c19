#include "backend/sorts.h"

#include "cpu/device.h"
#include "cpu/scratch.h"
#include "cpu/sorts/keys.h"
#include "cpu/sorts/quicksort.h"
#include "cpu/sorts/radix_sort.h"
#include "cpu/sorts/selection.h"

namespace graft::cpu {
namespace {

// An item reads those of a row's values from `start` to `end`, and writes the results of sorted items.
template <class Word>
struct Bare {
  using Output = Word;
  Word key;

  static void read(Keys<Word> keys, const Word* row, i64 start, i64 end, Bare* items) {
    GRAFT_SIMD(make_keys<Word>)(keys, row + start, &items[start].key, end - start);
  }
  static void write(Keys<Word> keys, const Bare* items, i64 count, Word* output) {
    GRAFT_SIMD(make_words<Word>)(keys, &items->key, output, count);
  }
};

template <class Word>
struct Indexed {
  using Output = i64;
  Word key;
  u32 index;

  static void read(Keys<Word> keys, const Word* row, i64 start, i64 end, Indexed* items) {
    for (i64 i = start; i < end; ++i) items[i] = {keys.key_of(row[i]), static_cast<u32>(i)};
  }
  static void write(Keys<Word> /*keys*/, const Indexed* items, i64 count, i64* output) {
    for (i64 i = 0; i < count; ++i) output[i] = items[i].index;
  }
};

// Sorts one row at a time.
template <class Item>
class RowSorter {
 public:
  using Word = decltype(Item::key);
  using Output = typename Item::Output;

  static constexpr i64 longest_in_cache = 1 << 16;

  // Sorting needs room for two rows of items. Bare keys can use the output as one.
  static constexpr bool is_bare = std::is_same_v<Item, Bare<Word>>;
  static constexpr i64 room_rows = is_bare ? 1 : 2;

  RowSorter(const Keys<Word>& keys, i64 length, Item* room) : keys_(keys), length_(length), room_(room) {}

  void sort(const Word* input, Output* output) const {
    Item *const first = room_, *const second = is_bare ? reinterpret_cast<Item*>(output) : first + length_;
    const auto read = [&](i64 start, i64 end) { Item::read(keys_, input, start, end, first); };
    if (length_ <= longest_in_cache || (is_quick() && thread_count() == 1)) {
      read(0, length_);
      finish(first, second, length_, output);
    } else {
      parallel_for(length_, longest_in_cache, read);
      const std::vector<i64> bounds = deal_into_buckets(first, second, length_);
      parallel_for(std::ssize(bounds) - 1, 1, [&](i64 bucket, i64 next) {
        const i64 start = bounds[bucket];
        finish(second + start, first + start, bounds[next] - start, output + start);
      });
    }
    if constexpr (is_bare) keys_.restore_ties(input, output, length_);
  }

 private:
  // A quicksort finds its own way into the cache, and needs buckets only to share the work.
  static bool is_quick() { return std::is_same_v<Item, Bare<u32>> && platform::has_avx2(); }

  void finish(Item* items, Item* spare, i64 count, Output* output) const {
    if (is_quick()) {
      avx2::quicksort(reinterpret_cast<u32*>(items), reinterpret_cast<u32*>(spare), count);
    } else {
      radix_sort(items, spare, count);
    }
    Item::write(keys_, items, count, output);
  }

  Keys<Word> keys_;
  i64 length_;
  Item* room_;
};

template <class Item>
void sort_rows(Device& device, const View& rows, bool descending, const View& results) {
  using Sorter = RowSorter<Item>;
  const i64 length = rows.shape[1], bytes = Sorter::room_rows * length * i64{sizeof(Item)};
  const i64 share = std::max(ceil_div(rows.shape[0], 4 * thread_count()), Sorter::longest_in_cache / length);
  parallel_for_with_scratch(device, rows.shape[0], share, bytes, [&](i64 first, i64 end, std::byte* scratch) {
    const Sorter sorter({rows.type, descending}, length, reinterpret_cast<Item*>(scratch));
    for (i64 row = first; row < end; ++row) {
      sorter.sort(rows.as<typename Sorter::Word>() + row * length,
                  results.as<typename Sorter::Output>() + row * length);
    }
  });
}

// Short rows of 32-bit values are sorted several at a time, one in each lane of a vector.
void sort_side_by_side(Device& device, const View& rows, bool descending, const View& values) {
  const i64 length = rows.shape[1];
  const i64 grain = round_up((1 << 16) / length, network_rows), bytes = length * network_rows * i64{sizeof(u32)};
  parallel_for_with_scratch(device, rows.shape[0], grain, bytes, [&](i64 first, i64 end, std::byte* scratch) {
    const Keys<u32> keys(rows.type, descending);
    u32* const lanes = reinterpret_cast<u32*>(scratch);
    for (i64 top = first; top < end; top += network_rows) {
      const i64 count = std::min(network_rows, end - top);
      const u32* input = rows.as<u32>() + top * length;
      u32* output = values.as<u32>() + top * length;
      for (i64 row = 0; row < count; ++row) {
        for (i64 i = 0; i < length; ++i) lanes[i * network_rows + row] = keys.key_of(input[row * length + i]);
      }
      GRAFT_SIMD(sort_by_network)(lanes, length);
      for (i64 row = 0; row < count; ++row, input += length, output += length) {
        for (i64 i = 0; i < length; ++i) output[i] = keys.word_of(lanes[i * network_rows + row]);
        keys.restore_ties(input, output, length);
      }
    }
  });
}

class CpuSorts final : public Sorts {
 public:
  explicit CpuSorts(Device& device) : device_(device) {}

  void sort(const View& rows, bool descending, const View& values) override {
    const i64 longest_network = platform::has_avx2() ? 32 : 2048;
    if (size_of(rows.type) == 4 && rows.shape[0] >= network_rows / 2 && rows.shape[1] <= longest_network) {
      return sort_side_by_side(device_, rows, descending, values);
    }
    run<Bare>(rows, descending, values);
  }

  void argsort(const View& rows, bool descending, const View& indices) override {
    run<Indexed>(rows, descending, indices);
  }

  void select(const View& rows, std::span<const i64> ranks, const View& picked) override {
    select_in_rows(device_, rows, ranks, picked);
  }

 private:
  template <template <class> class Item>
  void run(const View& rows, bool descending, const View& results) {
    switch (size_of(rows.type)) {
      case 1: return sort_rows<Item<u8>>(device_, rows, descending, results);
      case 2: return sort_rows<Item<u16>>(device_, rows, descending, results);
      case 4: return sort_rows<Item<u32>>(device_, rows, descending, results);
      default: return sort_rows<Item<u64>>(device_, rows, descending, results);
    }
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_sorts(Device& device) { return std::make_unique<CpuSorts>(device); }

}  // namespace graft::cpu
