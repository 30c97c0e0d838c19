// Radix selection. Each pass counts one more byte of the keys that begin as the wanted one does. A row that is one
// piece takes all the passes in one launch; otherwise each is a launch, which starts from the counts of those before
// it.
#include "cuda/for_each_value.cuh"
#include "cuda/kernel.cuh"
#include "cuda/sorts_digits.cuh"

namespace graft::cuda {
namespace {

constexpr int copies = 8;  // of the counters, since most keys of a real row share their first byte

template <typename Word>
__device__ Word word_of(Word key, const SortOrder& order) {
  constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);
  if (sizeof(Word) < 4 || !order.is_real) return key ^ static_cast<Word>(order.flip);
  return key & sign ? key ^ sign : sizeof(Word) == 4 ? ~key : (sign - key) | sign;
}

// For every thread of the block.
template <typename Key>
__device__ Key greatest(Key value) {
  __shared__ Key of_warps[sort_warps];
  for (int distance = 1; distance < warp_lanes; distance *= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, distance));
  if (threadIdx.x % warp_lanes == 0) of_warps[threadIdx.x / warp_lanes] = value;
  __syncthreads();
  for (const Key other : of_warps) value = max(value, other);
  __syncthreads();
  return value;
}

template <typename Word>
class Selection {
 public:
  __device__ explicit Selection(const SelectionArguments& a) : a_(a) {
    // Neighbouring blocks take one piece, and so share the cache.
    const i64 block = a.first_block + blockIdx.x, piece = block / a.rank_count;
    row_ = piece / a.row_pieces;
    which_ = static_cast<int>(block - piece * a.rank_count);
    rank_ = which_ == 0 ? a.ranks[0] : which_ == 1 ? a.ranks[1] : a.ranks[2];
    const i64 start = (piece - row_ * a.row_pieces) * a.piece;
    values_ = static_cast<const Word*>(a.input) + row_ * a.length + start;
    size_ = min(a.piece, a.length - start);
  }

  __device__ void run() {
    const i64 job = row_ * a_.rank_count + which_;
    u64 count = 0;
#pragma unroll 1
    for (int pass = 0; pass < a_.end_pass; ++pass) {
      const i64 place = (job * passes + pass) * sort_digits + threadIdx.x;
      count = pass < a_.first_pass ? a_.counts[place] : count_digits(pass);
      if (a_.picked == nullptr && pass == a_.first_pass) {
        if (count != 0) atomicAdd(reinterpret_cast<unsigned long long*>(a_.counts + place), count);
        if (pass == passes - 1 && threadIdx.x == 0) leave_notes(a_.notes[job]);
        return;
      }
      choose_digit(count, pass);
    }
    if (a_.notes != nullptr) highest_ = a_.notes[job].highest, above_ = a_.notes[job].above;
    write_results(count);
  }

 private:
  using Key = std::conditional_t<sizeof(Word) == 8, unsigned long long, u32>;
  static constexpr int passes = sizeof(Word);

  // Gives each thread the count of its own digit.
  __device__ u32 count_digits(int pass) {
    __shared__ u32 counters[sort_digits * copies];
    for (int copy = 0; copy < copies; ++copy) counters[copy * sort_threads + threadIdx.x] = 0;
    __syncthreads();
    const int shift = 8 * (passes - 1 - pass);
    const Key later = (Key{255} << shift) | ((Key{1} << shift) - 1), first = found_, last = found_ | later;
    u32* const own = counters + threadIdx.x % copies;
    Key highest = 0, above = 0;
    for_each_value<sort_threads>(values_, size_, [&](Word word) {
      const Key key = key_of(word, a_.order);
      if (key - first <= later) atomicAdd(own + (key >> shift & 255) * copies, 1);
      highest = max(highest, key);
      if (key > last) above = max(above, ~key);
    });
    __syncthreads();
    u32 count = 0;
    for (int copy = 0; copy < copies; ++copy)
      count += counters[threadIdx.x * copies + (copy + threadIdx.x / 4) % copies];
    if (pass == passes - 1) highest_ = greatest(highest), above_ = greatest(above);
    return count;
  }

  __device__ void choose_digit(u64 count, int pass) {
    __shared__ u64 rank_within, digit_count;
    __shared__ u32 digit;
    const u64 within = rank_ - sum_of_lower_digits(count);
    if (within < count) digit = threadIdx.x, rank_within = within, digit_count = count;
    __syncthreads();
    found_ |= Key{digit % sort_digits} << 8 * (passes - 1 - pass);
    rank_ = rank_within;
    has_twin_ = rank_within + 1 < digit_count;
    __syncthreads();
  }

  __device__ void leave_notes(SelectionNotes& notes) const {
    atomicMax(reinterpret_cast<unsigned long long*>(&notes.highest), highest_);
    atomicMax(reinterpret_cast<unsigned long long*>(&notes.above), above_);
  }

  // `count` is that of the thread's digit in the last pass.
  __device__ void write_results(u64 count) const {
    const Key own = (found_ & ~Key{255}) | threadIdx.x;
    const Key higher = ~greatest(count != 0 && own > found_ ? ~own : above_);
    if (threadIdx.x != 0) return;
    Word* const picked = static_cast<Word*>(a_.picked) + row_ * (2 * a_.rank_count + 1);
    picked[2 * which_] = word_of<Word>(found_, a_.order);
    picked[2 * which_ + 1] = word_of<Word>(has_twin_ ? found_ : min(higher, highest_), a_.order);
    if (which_ == 0) picked[2 * a_.rank_count] = word_of<Word>(highest_, a_.order);
  }

  const SelectionArguments& a_;
  const Word* values_;
  i64 row_;
  int size_, which_;
  u64 rank_;  // among the keys that begin as `found_` does
  Key found_ = 0, highest_ = 0, above_ = 0;
  bool has_twin_ = false;
};

}  // namespace

#define GRAFT_SELECTION_KERNEL(Word) \
  GRAFT_KERNEL(select_##Word, SelectionArguments, __launch_bounds__(sort_threads)) { Selection<Word>(a).run(); }

GRAFT_SELECTION_KERNEL(u8)
GRAFT_SELECTION_KERNEL(u16)
GRAFT_SELECTION_KERNEL(u32)
GRAFT_SELECTION_KERNEL(u64)

}  // namespace graft::cuda
