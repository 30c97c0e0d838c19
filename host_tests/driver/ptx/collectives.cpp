// Instructions that several threads run together. The scheduler has gathered those that each names.
#include <algorithm>
#include <cmath>
#include <functional>

#include "opcodes.h"

namespace ptx {
namespace {

Mask members_of(const Warp& warp, Op op, int lane) {
  return from_bits<Mask>(warp.rows[op.sources[op.sources.count - 1]][lane]);
}

enum class Shuffle { up, down, butterfly, index };

template <Shuffle mode>
void shuffle(Warp& warp, Op op, Mask lanes) {
  const Row values = warp.rows[op.sources[0]];
  for_lanes(lanes, [&](int lane) {
    const int step = warp.rows[op.sources[1]][lane] & 31, limits = from_bits<u16>(warp.rows[op.sources[2]][lane]);
    const int segment = limits >> 8 & 31, first = lane & segment, bound = first | (limits & 31 & ~segment);
    const int wanted = mode == Shuffle::up          ? lane - step
                       : mode == Shuffle::down      ? lane + step
                       : mode == Shuffle::butterfly ? lane ^ step
                                                    : first | (step & ~segment);
    const bool is_inside = mode == Shuffle::up ? wanted >= bound : wanted <= bound;
    const int from = is_inside ? wanted : lane;
    if (warp.is_strict && ((lanes & members_of(warp, op, lane)) >> from & 1) == 0)
      throw Fault{Fault::undefined, "lane " + std::to_string(from) + " takes no part in the shuffle", lane};
    warp.rows[op.results[0]][lane] = values[from];
    if (op.results.count > 1) warp.rows[op.results[1]][lane] = to_bits(is_inside);
  });
}

// `count` takes the lanes that said yes, and all that voted.
template <class Count>
Meaning vote(Count) {
  const Handler run = [](Warp& warp, Op op, Mask lanes) {
    const Mask ayes = warp.where_true(op.sources[0], lanes);
    for_lanes(lanes, [&](int lane) {
      const Mask voters = lanes & members_of(warp, op, lane);
      warp.rows[op.results[0]][lane] = to_bits(Count()(ayes & voters, voters));
    });
  };
  return {run, 2, Flow::collective};
}

// `count` takes the number of the block's threads that said yes, and that said no.
template <class Count>
Meaning counting_barrier(Count) {
  const Handler run = [](Warp& warp, Op op, Mask lanes) {
    for_lanes(lanes, [&](int lane) { warp.rows[op.results[0]][lane] = to_bits(Count()(warp.ayes, warp.noes)); });
  };
  return {run, 2, Flow::barrier};
}

template <class T>
void match_any(Warp& warp, Op op, Mask lanes) {
  const Row values = warp.rows[op.sources[0]];
  for_lanes(lanes, [&](int lane) {
    Mask alike = 0;
    for_lanes(lanes & members_of(warp, op, lane),
              [&](int other) { alike |= Mask{from_bits<T>(values[other]) == from_bits<T>(values[lane])} << other; });
    warp.rows[op.results[0]][lane] = alike;
  });
}

template <class T, class Combine>
Meaning reduction(Combine) {
  const Handler run = [](Warp& warp, Op op, Mask lanes) {
    const Row values = warp.rows[op.sources[0]];
    for_lanes(lanes, [&](int lane) {
      T total = from_bits<T>(values[lane]);
      for_lanes(lanes & members_of(warp, op, lane) & ~(Mask{1} << lane),
                [&](int other) { total = Combine()(total, from_bits<T>(values[other])); });
      warp.rows[op.results[0]][lane] = to_bits(total);
    });
  };
  return {run, 2, Flow::collective};
}

void active_mask(Warp& warp, Op op, Mask lanes) {
  for_lanes(lanes, [&](int lane) { warp.rows[op.results[0]][lane] = lanes; });
}

// A tile of 8 or 16 rows by 8 columns takes the product of its rows of 4 with its columns of 4. Lane 4 g + k holds
// element k of rows g and g + 8 and of column g; and of the tile, columns 2 k and 2 k + 1 of those rows.
template <int halves>
void multiply_tiles(Warp& warp, Op op, Mask lanes) {
  if (lanes != ~Mask{0}) throw Fault{Fault::undefined, "not all the lanes reach it"};
  const auto source = [&](int at, int lane) { return from_bits<f64>(warp.rows[op.sources[at]][lane]); };
  std::array<Row, 2 * halves> sums{};
  for (int at = 0; at < 2 * halves; ++at) {
    for_lanes(lanes, [&](int lane) {
      f64 sum = source(halves + 1 + at, lane);
      for (int k = 0; k < 4; ++k)
        sum = std::fma(source(at / 2, lane / 4 * 4 + k), source(halves, (lane % 4 * 2 + at % 2) * 4 + k), sum);
      sums[at][lane] = to_bits(sum);
    });
  }
  for (int at = 0; at < 2 * halves; ++at) warp.rows[op.results[at]] = sums[at];
}

}  // namespace

void define_collectives() {
  define("mma.sync.m8n8k4.row.col.f64.f64.f64", "f64", {multiply_tiles<1>, 4});
  define("mma.sync.m16n8k4.row.col.f64.f64.f64", "f64", {multiply_tiles<2>, 7});
  define("shfl.sync.up", "b32", {shuffle<Shuffle::up>, 4, Flow::collective});
  define("shfl.sync.down", "b32", {shuffle<Shuffle::down>, 4, Flow::collective});
  define("shfl.sync.bfly", "b32", {shuffle<Shuffle::butterfly>, 4, Flow::collective});
  define("shfl.sync.idx", "b32", {shuffle<Shuffle::index>, 4, Flow::collective});
  define("vote.sync.all", "pred", vote([](Mask ayes, Mask voters) { return ayes == voters; }));
  define("vote.sync.any", "pred", vote([](Mask ayes, Mask) { return ayes != 0; }));
  // `decode` drops the word "uni".
  define("vote.sync", "pred", vote([](Mask ayes, Mask voters) { return ayes == 0 || ayes == voters; }));
  define("vote.sync.ballot", "b32", vote([](Mask ayes, Mask) { return ayes; }));
  define("match.any.sync", "b32", {match_any<u32>, 2, Flow::collective});
  define("match.any.sync", "b64", {match_any<u64>, 2, Flow::collective});
  define("redux.sync.add", "u32 s32", reduction<u32>(std::plus()));
  define("redux.sync.and", "b32", reduction<u32>(std::bit_and()));
  define("redux.sync.or", "b32", reduction<u32>(std::bit_or()));
  define("redux.sync.xor", "b32", reduction<u32>(std::bit_xor()));
  define("redux.sync.min", "u32", reduction<u32>([](u32 a, u32 b) { return std::min(a, b); }));
  define("redux.sync.max", "u32", reduction<u32>([](u32 a, u32 b) { return std::max(a, b); }));
  define("redux.sync.min", "s32", reduction<i32>([](i32 a, i32 b) { return std::min(a, b); }));
  define("redux.sync.max", "s32", reduction<i32>([](i32 a, i32 b) { return std::max(a, b); }));
  for (const std::string barrier : {"bar", "barrier"}) {
    define(barrier + ".sync", "", {[](Warp&, Op, Mask) {}, 1, Flow::barrier});
    define(barrier + ".red.popc", "u32", counting_barrier([](int ayes, int) { return ayes; }));
    define(barrier + ".red.or", "pred", counting_barrier([](int ayes, int) { return ayes > 0; }));
    define(barrier + ".red.and", "pred", counting_barrier([](int, int noes) { return noes == 0; }));
  }
  define("activemask", "b32", {active_mask, 0});
  define("bar.warp.sync", "",
         {[](Warp& warp, Op, Mask) { warp.shared->pass_warp_barrier(warp.index); }, 1, Flow::collective});
}

}  // namespace ptx
