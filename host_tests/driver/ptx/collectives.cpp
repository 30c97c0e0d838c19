// Instructions that a warp's lanes run together. The scheduler has gathered those that each names.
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
    if (((lanes & members_of(warp, op, lane)) >> from & 1) == 0)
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

void active_mask(Warp& warp, Op op, Mask lanes) {
  for_lanes(lanes, [&](int lane) { warp.rows[op.results[0]][lane] = lanes; });
}

}  // namespace

void define_collectives() {
  define("shfl.sync.up", "b32", {shuffle<Shuffle::up>, 4, Flow::collective});
  define("shfl.sync.down", "b32", {shuffle<Shuffle::down>, 4, Flow::collective});
  define("shfl.sync.bfly", "b32", {shuffle<Shuffle::butterfly>, 4, Flow::collective});
  define("shfl.sync.idx", "b32", {shuffle<Shuffle::index>, 4, Flow::collective});
  define("vote.sync.all", "pred", vote([](Mask ayes, Mask voters) { return ayes == voters; }));
  define("vote.sync.any", "pred", vote([](Mask ayes, Mask) { return ayes != 0; }));
  // `decode` drops the word "uni".
  define("vote.sync", "pred", vote([](Mask ayes, Mask voters) { return ayes == 0 || ayes == voters; }));
  define("vote.sync.ballot", "b32", vote([](Mask ayes, Mask) { return ayes; }));
  define("activemask", "b32", {active_mask, 0});
  define("bar.warp.sync", "",
         {[](Warp& warp, Op, Mask) { warp.shared->pass_warp_barrier(warp.index); }, 1, Flow::collective});
}

}  // namespace ptx
