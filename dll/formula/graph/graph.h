// A whole formula as one graph of instructions, between lowering and scheduling.
#pragma once

#include <map>

#include "formula/graph/builder.h"
#include "formula/plan/plan.h"

namespace graft::formula {

// An item's place in a list, to which it is added if it is new.
template <class T>
int number_in(std::vector<T>& list, const T& item) {
  const auto place = static_cast<int>(std::ranges::find(list, item) - list.begin());
  if (place == std::ssize(list)) list.push_back(item);
  return place;
}

// Work that one pass can do. Stages run in their order.
struct Stage {
  enum class Phase : u8 {
    reductions,
    kept_shapes,  // outputs that depend on reduced values alone
    maxima,       // that a scatter needs first: each place's largest exponent, or its last writer
    elements,
    totals,  // of scatters, into their outputs
  };

  Phase phase;
  int level = 0;  // a stage reads what lower levels have kept
  Extent domain = {};
  bool reduces = false;
  u32 reduced_axes = 0;

  auto operator<=>(const Stage&) const = default;
};

// Here an instruction's `source` counts the graph's own streams, gathered arrays, reducers and stages.
struct Graph {
  struct StagedReducer {
    Reducer::Kind kind;
    int stage;
    bool operator==(const StagedReducer&) const = default;
  };

  Builder builder = {};  // while it is made
  Code code = {};        // afterwards
  int names = 0;
  bool is_joined = false;  // from several formulas, whose roundings it must keep
  bool has_model = false;  // a fit's solver, whose slopes need be neither correctly rounded nor safe from overflow
  std::vector<Stream> streams = {};
  std::vector<Gathered> gathered = {};
  std::vector<StagedReducer> reducers = {};
  std::vector<Stage> stages = {};
  std::map<int, Stage> stream_stages = {}, gathered_stages = {};  // in which each is written
  Plan plan = {};                                                 // all but its setup and passes

  Term load(const Stream& stream, int part, Range range) {
    return builder.source({.op = Op::load,
                           .type = machine_type(stream.type),
                           .detail = part,
                           .source = number_in(streams, stream),
                           .varies = true},
                          range);
  }

  void store(const Stream& stream, int part, Term value, const Stage& stage) {
    const int source = number_in(streams, stream);
    stream_stages.emplace(source, stage);
    const Type type = machine_type(stream.type);
    builder.ordered({Op::store, type, {cast(value, type).id, -1, -1}, part, source});
  }

  // Op::put or Op::accumulate, for the elements that take the open blocks.
  void scatter(Op op, const Gathered& array, Term offset, Term valid, Term value, i64 part, const Stage& stage) {
    const int source = number_in(gathered, array);
    gathered_stages.emplace(source, stage);
    const Type type = machine_type(array.type);
    builder.ordered({op, type, {offset.id, (valid & builder.mask()).id, cast(value, type).id}, part, source});
  }

  // Returns the array's number.
  int add_temporary(const Plan::Temporary& temporary) {
    plan.temporaries.push_back(temporary);
    return names + static_cast<int>(plan.temporaries.size()) - 1;
  }
};

// A store that is not memory: it marks a value as the size of the domain's axis `detail`.
inline constexpr int domain_stream = -1;

// Replaces each Op::derivative in the graph's code by the instructions that compute it.
void differentiate(Graph& graph);

}  // namespace graft::formula
