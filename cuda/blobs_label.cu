// Connected components by union-find over runs.
//
// The mask is packed 32 pixels to a word, and a node of the forest is a run of set bits in one word. Nodes are numbered
// in raster order and the smaller root always wins, so a blob's root holds its first pixel whatever order the threads
// ran in. Tiles are solved in shared memory, the seams between them in global memory; a prefix sum over the roots then
// gives the labels. A batch is one tall image with no links between its parts, but for the planes of a volume.
#include <cub/block/block_scan.cuh>

#include "cuda/blobs_label.h"
#include "cuda/kernel.cuh"

namespace graft::cuda {
namespace {

using GroupScan = cub::BlockScan<u32, label_threads, cub::BLOCK_SCAN_WARP_SCANS>;

__device__ u32 lowest_bit(u32 bits) { return bits & (0 - bits); }
__device__ u32 run_starts(u32 bits) { return bits & ~(bits << 1); }
__device__ u32 run_count(u32 bits) { return __popc(run_starts(bits)); }
__device__ u32 run_at(u32 bits, u32 bit) { return __popc(run_starts(bits) << (31 - bit)) - 1; }
__device__ u32 node_of(u32 word, u32 run) { return word * label_word_runs + run; }

template <class Visit>
__device__ void for_each_bit(u32 bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(__ffs(static_cast<i32>(bits)) - 1);
}

// Parents are stored run by run, not word by word, so that neighbouring threads touch neighbouring entries.
struct Forest {
  u32* parents;
  u32 words;

  __device__ u32& parent(u32 node) const { return parents[node % label_word_runs * words + node / label_word_runs]; }
  __device__ u32 latest_parent(u32 node) const { return *static_cast<volatile u32*>(&parent(node)); }

  // Halves the path on the way. A parent only ever decreases, so this ends.
  __device__ u32 find(u32 node) const {
    for (;;) {
      const u32 above = latest_parent(node);
      if (above == node) return node;
      const u32 higher = latest_parent(above);
      if (higher == above) return above;
      atomicMin(&parent(node), higher);
      node = higher;
    }
  }

  __device__ void unite(u32 a, u32 b) const {
    for (;;) {
      a = find(a);
      b = find(b);
      if (a == b) return;
      const u32 later = max(a, b);
      if (atomicCAS(&parent(later), later, min(a, b)) == later) return;
    }
  }
};

// The earlier words that touch one word; zero for those not to be linked.
struct Neighbours {
  u32 left;
  u32 up_left;
  u32 up;
  u32 up_right;
};

// The places where one word's runs touch earlier runs and have yet to be united with them.
class Links {
 public:
  __device__ Links(u32 word, u32 row_words, u32 bits, Neighbours near, bool diagonal)
      : word_(word), word_up_(word - row_words), bits_(bits), near_(near) {
    // A corner matters only where neither of the two pixels beside it is set.
    const u32 uncovered = diagonal ? bits & ~near.up : 0;
    leaning_left_ = uncovered & ~(bits << 1) & (near.up << 1);
    leaning_right_ = uncovered & ~(bits >> 1) & (near.up >> 1);
    upward_ = run_starts(bits & near.up) | leaning_left_;
    outward_ =
        (bits & near.left >> 31) | (uncovered & near.up_left >> 31) << 1 | (uncovered >> 31 & near.up_right) << 2;
  }

  // Takes a link from these pixels to the word above, and gives the node there; or `otherwise` if they have none.
  __device__ u32 take_upward(u32 pixels, u32 otherwise) {
    const bool leans_right = (upward_ & pixels) == 0;
    const u32 pixel = lowest_bit((leans_right ? leaning_right_ : upward_) & pixels);
    if (pixel == 0) return otherwise;
    upward_ &= ~pixel;
    leaning_right_ &= leans_right ? ~pixel : ~0U;
    const u32 touched = leans_right ? pixel << 1 : (pixel & leaning_left_) != 0 ? pixel >> 1 : pixel;
    return node_of(word_up_, run_count(near_.up & (touched | (touched - 1))) - 1);
  }

  // One loop for every kind of link, so that a warp's lanes unite at the same time.
  template <class Unite>
  __device__ void take_all(Unite unite) {
    while ((upward_ | leaning_right_ | outward_) != 0) {
      const u32 pixel = lowest_bit(upward_ | leaning_right_);
      const u32 side = pixel == 0 ? lowest_bit(outward_) : 0;
      outward_ &= ~side;
      const u32 own_run = pixel != 0  ? run_count(bits_ & (pixel | (pixel - 1))) - 1
                          : side == 4 ? run_count(bits_) - 1
                                      : 0;
      const u32 beside = side == 1   ? node_of(word_ - 1, run_count(near_.left) - 1)
                         : side == 2 ? node_of(word_up_ - 1, run_count(near_.up_left) - 1)
                                     : node_of(word_up_ + 1, 0);
      unite(node_of(word_, own_run), take_upward(pixel, beside));
    }
  }

 private:
  u32 word_;
  u32 word_up_;
  u32 bits_;
  Neighbours near_;
  u32 upward_;  // Pixels that touch one straight above, or above and to the left.
  u32 leaning_left_;
  u32 leaning_right_;
  u32 outward_;  // One bit each for the words to the left, the upper left and the upper right.
};

// One bit for each non-zero byte of four.
__device__ u32 pack_bytes(u32 bytes) {
  const u32 high_bits = (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) & 0x80808080U;
  return high_bits * 0x00204081U >> 28;
}

__device__ u32 pack_bytes(uint4 bytes) {
  return pack_bytes(bytes.x) | pack_bytes(bytes.y) << 4 | pack_bytes(bytes.z) << 8 | pack_bytes(bytes.w) << 12;
}

__device__ u32 pack_word(const u8* pixels, u32 count) {
  if (count == label_word_bits && reinterpret_cast<u64>(pixels) % sizeof(uint4) == 0) {
    const auto* halves = reinterpret_cast<const uint4*>(pixels);
    return pack_bytes(halves[0]) | pack_bytes(halves[1]) << 16;
  }
  u32 bits = 0;
  for (u32 bit = 0; bit < count; ++bit) bits |= static_cast<u32>(pixels[bit] != 0) << bit;
  return bits;
}

// Where a word's pixels lie.
struct Place {
  u32 image;
  u32 row;
  u32 column;
  u32 count;

  __device__ Place(const LabelArguments& a, u32 tall_row, u32 word_in_row)
      : image(tall_row / a.mask.rows()),
        row(tall_row % a.mask.rows()),
        column(word_in_row * label_word_bits),
        count(min(label_word_bits, a.mask.columns() - column)) {}

  template <class T>
  __device__ T* in(const Image& pixels) const {
    return pixels.row<T>(image, static_cast<i32>(row)) + column;
  }
};

__device__ u32 block_of(const LabelArguments& a) { return a.first_block + blockIdx.x; }
__device__ u32 word_of_thread(const LabelArguments& a) { return block_of(a) * label_threads + threadIdx.x; }

}  // namespace

GRAFT_KERNEL(label_tiles, LabelArguments, __launch_bounds__(label_threads)) {
  __shared__ u32 tile_bits[label_threads];
  __shared__ u32 tile_parents[label_threads * label_word_runs];
  const Forest tile{tile_parents, label_threads};

  const u32 tiles_across = (a.row_words + label_tile_words - 1) / label_tile_words;
  const u32 top = block_of(a) / tiles_across * label_tile_rows;
  const u32 left = block_of(a) % tiles_across * label_tile_words;
  const auto global_word = [&](u32 local) {
    return (top + local / label_tile_words) * a.row_words + left + local % label_tile_words;
  };
  const u32 own = threadIdx.x;
  const u32 x = own % label_tile_words;
  const u32 y = own / label_tile_words;
  const u32 word = global_word(own);
  const bool present = left + x < a.row_words && word < a.words;
  const Place place(a, top + y, left + x);

  const u32 bits = present ? pack_word(place.in<u8>(a.mask), place.count) : 0;
  const u32 runs = run_count(bits);
  tile_bits[own] = bits;
  __syncthreads();

  const bool has_up = y > 0 && place.row > 0;
  const u32 up = own - label_tile_words;
  const Neighbours near{x > 0 ? tile_bits[own - 1] : 0, has_up && x > 0 ? tile_bits[up - 1] : 0,
                        has_up ? tile_bits[up] : 0, has_up && x + 1 < label_tile_words ? tile_bits[up + 1] : 0};
  Links links(own, label_tile_words, bits, near, a.connectivity > 1);
  // A run's first link needs no union: it is the run's first parent.
  for (u32 node = node_of(own, 0), rest = bits; rest != 0; ++node) {
    const u32 later_runs = rest & (rest + lowest_bit(rest));
    tile.parent(node) = links.take_upward(rest ^ later_runs, node);
    rest = later_runs;
  }
  __syncthreads();
  links.take_all([&](u32 node, u32 other) { tile.unite(node, other); });
  __syncthreads();

  if (!present) return;
  const Forest forest{a.parents, a.words};
  u32 roots = 0;
  for (u32 run = 0; run < runs; ++run) {
    const u32 root = tile.find(node_of(own, run));
    roots |= static_cast<u32>(root == node_of(own, run)) << run;
    forest.parent(node_of(word, run)) = node_of(global_word(root / label_word_runs), root % label_word_runs);
  }
  a.bits[word] = bits;
  a.roots[word] = roots;
}

GRAFT_KERNEL(label_seams, LabelArguments, __launch_bounds__(label_threads)) {
  const u32 word = word_of_thread(a);
  if (word >= a.words) return;
  const u32 x = word % a.row_words;
  const u32 y = word / a.row_words;
  const bool has_up = y % a.mask.rows() > 0;
  const bool at_top = y % label_tile_rows == 0;
  const bool at_left = x % label_tile_words == 0;
  const bool at_right = (x + 1) % label_tile_words == 0;
  const u32 up = word - a.row_words;
  const Neighbours near{x > 0 && at_left ? a.bits[word - 1] : 0,
                        has_up && x > 0 && (at_top || at_left) ? a.bits[up - 1] : 0, has_up && at_top ? a.bits[up] : 0,
                        has_up && x + 1 < a.row_words && (at_top || at_right) ? a.bits[up + 1] : 0};
  const Forest forest{a.parents, a.words};
  Links(word, a.row_words, a.bits[word], near, a.connectivity > 1).take_all([&](u32 node, u32 other) {
    forest.unite(forest.parent(node), forest.parent(other));
  });
}

// Links each word of a volume with up to three rows of the plane before, each as if it were the row above.
GRAFT_KERNEL(label_planes, LabelArguments, __launch_bounds__(label_threads)) {
  const u32 word = word_of_thread(a);
  const u32 x = word % a.row_words;
  const u32 y = word / a.row_words;
  if (word >= a.words || a.bits[word] == 0 || y / a.mask.rows() % a.depth == 0) return;
  const Forest forest{a.parents, a.words};
#pragma unroll 1
  for (i32 down = -1; down <= 1; ++down) {
    const i32 spare = static_cast<i32>(a.connectivity) - 1 - abs(down);
    if (spare < 0 || y % a.mask.rows() + down >= static_cast<u32>(a.mask.rows())) continue;
    const u32 gap = (a.mask.rows() - down) * a.row_words;
    const u32 up = word - gap;
    const Neighbours near{0, x > 0 ? a.bits[up - 1] : 0, a.bits[up], x + 1 < a.row_words ? a.bits[up + 1] : 0};
    Links(word, gap, a.bits[word], near, spare > 0).take_all([&](u32 node, u32 other) {
      forest.unite(forest.parent(node), forest.parent(other));
    });
  }
}

// Points each tile's roots straight at their blob's root, which leaves every run two steps from it, and counts the
// roots that remain.
GRAFT_KERNEL(label_roots, LabelArguments, __launch_bounds__(label_threads)) {
  __shared__ GroupScan::TempStorage storage;
  const Forest forest{a.parents, a.words};
  const u32 word = word_of_thread(a);
  u32 roots = 0;
  for_each_bit(word < a.words ? a.roots[word] : 0, [&](u32 run) {
    const u32 node = node_of(word, run);
    const u32 root = forest.find(node);
    if (root == node) {
      roots |= 1U << run;
    } else {
      atomicMin(&forest.parent(node), root);
    }
  });
  u32 before = 0;
  u32 total = 0;
  GroupScan(storage).ExclusiveSum(static_cast<u32>(__popc(roots)), before, total);
  if (word < a.words) a.roots[word] = before << label_word_runs | roots;
  if (threadIdx.x == 0) a.totals[block_of(a)] = total;
}

// One block: there is only one total for each 8,192 pixels.
GRAFT_KERNEL(label_totals, LabelArguments, __launch_bounds__(label_threads)) {
  __shared__ GroupScan::TempStorage storage;
  const u32 share = (a.groups + label_threads - 1) / label_threads;
  const u32 begin = threadIdx.x * share;
  const u32 end = min(begin + share, a.groups);
  u32 sum = 0;
  for (u32 group = begin; group < end; ++group) sum += a.totals[group];
  u32 total = 0;
  GroupScan(storage).ExclusiveSum(sum, sum, total);
  for (u32 group = begin; group < end; ++group) {
    const u32 roots = a.totals[group];
    a.totals[group] = sum;
    sum += roots;
  }
  if (threadIdx.x == 0) *a.count = total;
}

// Each thread looks up the labels of one word's runs; then its warp paints the words one by one, a pixel to a lane.
GRAFT_KERNEL(label_pixels, LabelArguments, __launch_bounds__(label_threads)) {
  struct __align__(16) Stroke {
    i32* labels;
    u32 bits;
    u32 count;
  };
  __shared__ Stroke strokes[label_threads];
  __shared__ u32 run_labels[label_threads][label_word_runs + 1];

  const Forest forest{a.parents, a.words};
  const u32 word = word_of_thread(a);
  Stroke own{};
  if (word < a.words) {
    const Place place(a, word / a.row_words, word % a.row_words);
    own = {place.in<i32>(a.labels), a.bits[word], place.count};
  }
  strokes[threadIdx.x] = own;
  for (u32 run = 0; run < run_count(own.bits); ++run) {
    const u32 root = forest.parent(forest.parent(node_of(word, run)));
    const u32 root_word = root / label_word_runs;
    const u32 roots = a.roots[root_word];
    run_labels[threadIdx.x][run] = a.totals[root_word / label_threads] + (roots >> label_word_runs) +
                                   __popc(roots << (31 - root % label_word_runs));
  }
  __syncwarp();

  const u32 lane = threadIdx.x % label_word_bits;
#pragma unroll 8
  for (u32 step = 0; step < label_word_bits; ++step) {
    const u32 owner = threadIdx.x - lane + step;
    const Stroke stroke = strokes[owner];
    const u32 label = (stroke.bits >> lane & 1) != 0 ? run_labels[owner][run_at(stroke.bits, lane)] : 0;
    if (lane < stroke.count) stroke.labels[lane] = static_cast<i32>(label);
  }
}

}  // namespace graft::cuda
