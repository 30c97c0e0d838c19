// Counts the keys in even bins of their range, keeps those of the bin that holds the rank, and starts again.
#include "cpu/sorts/selection.h"

#include "cpu/scratch.h"
#include "cpu/sorts/keys.h"
#include "cpu/sorts/radix_sort.h"

namespace graft::cpu {
namespace {

constexpr i64 selection_piece = 1 << 17;

template <class Key>
class Selection {
 public:
  // It overwrites both lists.
  Selection(Key* keys, Key* spare, i64 count, i64 rank) : keys_(keys), spare_(spare), count_(count), rank_(rank) {
    const auto [low, high] = extremes_from(0);
    last = next = high;
    for (std::pair range(low, high); !narrow(range.first, range.second);) range = extremes_from(0);
  }

  Key own = 0, next, last;

 private:
  // Of the keys that are not below `least`. Those that are wrap round to the top.
  std::pair<Key, Key> extremes_from(Key least) const {
    std::vector<std::pair<Key, Key>> pieces(ceil_div(count_, selection_piece));
    parallel_for(count_, selection_piece, [&](i64 first, i64 end) {
      pieces[first / selection_piece] = GRAFT_SIMD(extremes_above<Key>)(keys_ + first, end - first, least);
    });
    std::pair<Key, Key> all = pieces.front();
    for (const auto& [low, high] : pieces) all = {std::min(all.first, low), std::max(all.second, high)};
    return {static_cast<Key>(all.first + least), static_cast<Key>(all.second + least)};
  }

  // Tells whether the answer is known.
  bool narrow(Key low, Key high) {
    const int bits = std::clamp(static_cast<int>(std::bit_width(static_cast<u64>(count_))) - 2, 4, 11);
    const int shift = std::max(static_cast<int>(std::bit_width(static_cast<u64>(high - low))) - bits, 0);
    const auto bin_of = [low, shift](Key key) {
      return static_cast<std::size_t>(static_cast<Key>(key - low) >> shift);
    };
    const std::size_t bins = bin_of(high) + 1, pieces = ceil_div(count_, selection_piece);
    std::vector<i64> counts(pieces * bins);
    parallel_for(count_, selection_piece, [&](i64 first, i64 end) {
      count_bins(keys_ + first, end - first, bin_of, &counts[first / selection_piece * bins]);
    });

    std::size_t bin = 0;
    std::vector<i64> starts(pieces + 1);
    for (;; rank_ -= starts.back(), ++bin) {
      for (std::size_t piece = 0; piece < pieces; ++piece)
        starts[piece + 1] = starts[piece] + counts[piece * bins + bin];
      if (rank_ < starts.back()) break;
    }
    const bool ends_its_bin = rank_ + 1 == starts.back();
    if (ends_its_bin && bin + 1 < bins) next = extremes_from(static_cast<Key>(low + (u64{bin + 1} << shift))).first;
    if (shift == 0) {
      own = static_cast<Key>(low + bin);
      if (!ends_its_bin) next = own;
      return true;
    }

    parallel_for(count_, selection_piece, [&](i64 first, i64) {
      const i64 piece = first / selection_piece;
      keep(keys_ + first, spare_ + starts[piece], spare_ + starts[piece + 1], bin_of, bin);
    });
    std::swap(keys_, spare_);
    count_ = starts.back();
    return false;
  }

  template <class BinOf>
  static void keep(const Key* from, Key* to, const Key* end, BinOf bin_of, std::size_t bin) {
    for (; to < end; to += bin_of(*from++) == bin ? 1 : 0) *to = *from;
  }

  Key *keys_, *spare_;
  i64 count_, rank_;
};

template <class Word>
void select_words(Context& context, const View& rows, std::span<const i64> ranks, const View& picked) {
  const i64 length = rows.shape[1], bytes = 2 * length * i64{sizeof(Word)};
  const i64 share = std::max(ceil_div(rows.shape[0], 4 * thread_count()), selection_piece / length);
  const Keys<Word> order(rows.type, false);
  parallel_for_with_scratch(context, rows.shape[0], share, bytes, [&](i64 first_row, i64 end_row, std::byte* scratch) {
    auto* const keys = reinterpret_cast<Word*>(scratch);
    for (i64 row = first_row; row < end_row; ++row) {
      const Word* input = rows.as<Word>() + row * length;
      Word* out = picked.as<Word>() + row * picked.shape[1];
      for (const i64 rank : ranks) {
        parallel_for(length, selection_piece, [&](i64 first, i64 end) {
          GRAFT_SIMD(make_keys<Word>)(order, input + first, keys + first, end - first);
        });
        const Selection<Word> found(keys, keys + length, length, rank);
        *out++ = order.word_of(found.own);
        *out++ = order.word_of(found.next);
        *out = order.word_of(found.last);
      }
    }
  });
}

}  // namespace

void select_in_rows(Context& context, const View& rows, std::span<const i64> ranks, const View& picked) {
  constexpr std::array by_size{select_words<u8>, select_words<u16>, select_words<u32>, select_words<u64>};
  by_size[std::countr_zero(static_cast<u64>(size_of(rows.type)))](context, rows, ranks, picked);
}

}  // namespace graft::cpu
