#include "cpu/sorts/keys.h"

namespace graft::cpu::GRAFT_ISA {

template <class Word>
void make_keys(Keys<Word> keys, const Word* from, Word* to, i64 count) {
  for (i64 i = 0; i < count; ++i) to[i] = keys.key_of(from[i]);
}

template <class Word>
void make_words(Keys<Word> keys, const Word* from, Word* to, i64 count) {
  for (i64 i = 0; i < count; ++i) to[i] = keys.word_of(from[i]);
}

template void make_keys(Keys<u8>, const u8*, u8*, i64);
template void make_keys(Keys<u16>, const u16*, u16*, i64);
template void make_keys(Keys<u32>, const u32*, u32*, i64);
template void make_keys(Keys<u64>, const u64*, u64*, i64);
template void make_words(Keys<u8>, const u8*, u8*, i64);
template void make_words(Keys<u16>, const u16*, u16*, i64);
template void make_words(Keys<u32>, const u32*, u32*, i64);
template void make_words(Keys<u64>, const u64*, u64*, i64);

}  // namespace graft::cpu::GRAFT_ISA
