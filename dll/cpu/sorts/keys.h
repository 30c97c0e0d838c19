#pragma once

#include <algorithm>

#include "backend/sorts.h"
#include "cpu/simd.h"

namespace graft::cpu {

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

// key_of and word_of, for many.
GRAFT_DECLARE_SIMD(template <class Word> void make_keys(Keys<Word> keys, const Word* from, Word* to, i64 count);
                   template <class Word> void make_words(Keys<Word> keys, const Word* from, Word* to, i64 count);)

}  // namespace graft::cpu
