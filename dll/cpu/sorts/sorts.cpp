#include "backend/sorts.h"

#include "cpu/device.h"
#include "cpu/scratch.h"
#include "cpu/sorts/radix_sort.h"

namespace graft::cpu {
namespace {

// Turns the bits of values into unsigned keys in the wanted order, and back.
template <class Word>
class Keys {
 public:
  Keys(Type type, bool descending)
      : is_real_(graft::is_real(type)),
        flip_(static_cast<Word>(is_real_ ? (descending ? sign : 0) : integer_key_flip(type, descending))) {}

  Word key_of(Word word) const {
    if (!is_real()) return word ^ flip_;
    const Word magnitude = word & ~sign, negative = 0 - ((word ^ flip_) >> top_bit);
    return magnitude > infinity ? nan_key : sign + ((magnitude ^ negative) - negative);
  }

  Word word_of(Word key) const {
    if (!is_real()) return key ^ flip_;
    const Word negative = (key >> top_bit) - 1;
    return (((key - sign) ^ negative) - negative) | ((negative ^ flip_) & sign);
  }

  // All zeros share one key, and all NaNs another, so their bits are taken from the input again, in its order.
  void restore_ties(const Word* input, Word* sorted, i64 length) const {
    if (!is_real()) return;
    const auto first_of = [&](Word key) {
      return std::partition_point(sorted, sorted + length, [&](Word word) { return key_of(word) < key; });
    };
    const auto restore = [&](Word key, auto has_key) {
      const Word* next = input;
      for (Word* place = first_of(key); place < sorted + length && has_key(*place); ++place) {
        next = std::find_if(next, input + length, has_key);
        if (next < input + length) *place = *next++;
      }
    };
    restore(sign, [](Word word) { return (word & ~sign) == 0; });
    if (key_of(sorted[length - 1]) == nan_key) restore(nan_key, [](Word word) { return (word & ~sign) > infinity; });
  }

 private:
  static constexpr int top_bit = 8 * sizeof(Word) - 1;
  static constexpr Word sign = Word{1} << top_bit, nan_key = std::numeric_limits<Word>::max();
  static constexpr auto infinity = static_cast<Word>(sizeof(Word) == 8 ? u64{0x7ff} << 52 : u64{0xff} << 23);

  bool is_real() const { return sizeof(Word) >= 4 && is_real_; }

  bool is_real_;
  Word flip_;
};

template <class Word>
struct Bare {
  Word key;
  static Bare of(Word key, i64) { return {key}; }
  Word result(const Keys<Word>& keys) const { return keys.word_of(key); }
};

template <class Word>
struct Indexed {
  Word key;
  u32 index;
  static Indexed of(Word key, i64 index) { return {key, static_cast<u32>(index)}; }
  i64 result(const Keys<Word>&) const { return index; }
};

// Sorts one row at a time.
template <class Item>
class RowSorter {
 public:
  using Word = decltype(Item::key);
  using Output = decltype(Item{}.result(std::declval<Keys<Word>>()));

  static constexpr i64 longest_in_cache = 1 << 16;

  // Sorting needs room for two rows of items. Bare keys can use the output as one.
  static constexpr bool is_bare = std::is_same_v<Item, Bare<Word>>;
  static constexpr i64 room_rows = is_bare ? 1 : 2;

  RowSorter(const Keys<Word>& keys, i64 length, Item* room) : keys_(keys), length_(length), room_(room) {}

  void sort(const Word* input, Output* output) const {
    Item *const first = room_, *const second = is_bare ? reinterpret_cast<Item*>(output) : first + length_;
    const auto read = [&](i64 start, i64 end) {
      const Keys<Word> own = keys_;  // which no store can alias
      for (i64 i = start; i < end; ++i) first[i] = Item::of(own.key_of(input[i]), i);
    };
    if (length_ <= longest_in_cache) {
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
  void finish(Item* items, Item* spare, i64 count, Output* output) const {
    radix_sort(items, spare, count);
    std::transform(items, items + count, output, [keys = keys_](Item item) { return item.result(keys); });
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
    if (size_of(rows.type) == 4 && rows.shape[0] >= network_rows / 2 && rows.shape[1] <= longest_network) {
      return sort_side_by_side(device_, rows, descending, values);
    }
    run<Bare>(rows, descending, values);
  }

  void argsort(const View& rows, bool descending, const View& indices) override {
    run<Indexed>(rows, descending, indices);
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
