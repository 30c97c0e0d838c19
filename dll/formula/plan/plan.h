// What a formula is compiled to: work for the host, and passes over a domain. Arrays are numbered by symbol, and a
// plan's temporaries follow the names.
#pragma once

#include <optional>
#include <string>

#include "core/dims.h"
#include "formula/graph/instruction.h"
#include "formula/syntax/place.h"

namespace graft::formula {

// Something that advances with the position in the domain, by one stride per axis.
struct Stream {
  enum class Role : u8 {
    input,
    output,
    result,    // an output with one element for each reduced line
    index,     // not memory: its offset is the position along axis `source`
    position,  // not memory: its offset is the row-major position among the axes in the mask `source`
  };

  Role role;
  Type type;
  int source;       // the array, the axis or the axes
  Dims order = {};  // the array's axis for each of the domain's, if they differ

  bool is_memory() const { return role < Role::index; }
  bool operator==(const Stream&) const = default;
};

// An array that is reached by computed offsets.
struct Gathered {
  enum class Use : u8 {
    read,
    read_in_place,  // at the element's own index, where a stream may store
    written,
    sum,      // of i64
    maximum,  // of i32 or u64, taken as unsigned
  };

  int array;
  Type type;
  Use use;
  bool is_rare = false;  // most of what accumulates in it is 0

  bool accumulates() const { return use >= Use::sum; }
  bool operator==(const Gathered&) const = default;
};

// Its values are already in the range of the stream's type.
struct Store {
  int stream;
  std::array<int, 2> values;
};

struct Reducer {
  enum class Kind : u8 {
    sum,
    product,
    complex_product,
    minimum,
    maximum,
    first_minimum,
    first_maximum,
    squared_deviations,  // from the mean, summed
  };

  Kind kind;
  Type type;
  std::array<int, 2> values = {-1, -1};  // the second is the imaginary part, or the position

  Type result_type() const {
    if (kind == Kind::minimum || kind == Kind::maximum) return type;
    if (kind == Kind::first_minimum || kind == Kind::first_maximum) return Type::i64;
    return is_real(type) ? Type::f64 : type == Type::u64 ? Type::u64 : Type::i64;
  }
  bool operator==(const Reducer&) const = default;
};

// For one element, if it takes every branch and every round.
struct Work {
  f64 counted = 0;  // against the limit
  f64 operations = 0, f64_operations = 0;
  f64 gathers = 0;  // that may miss the caches; a regular one counts for a fraction
  f64 accumulations = 0;

  // Only to be shown. These leave out what is done once for each reduced line.
  f64 in_f32 = 0, in_f64 = 0, in_others = 0, gathered_bytes = 0;

  void add(const Work& other, f64 times = 1) {
    counted += times * other.counted;
    operations += times * other.operations;
    f64_operations += times * other.f64_operations;
    gathers += times * other.gathers;
    accumulations += times * other.accumulations;
    in_f32 += times * other.in_f32;
    in_f64 += times * other.in_f64;
    in_others += times * other.in_others;
    gathered_bytes += times * other.gathered_bytes;
  }

  // On the slowest GPU, if each step waits for the last.
  f64 cycles() const { return 8 * operations + 56 * f64_operations + 600 * gathers; }
};

// The code directly inside a loop, or outside all of them.
struct Region {
  int parent = -1;
  int begin = -1, end = -1;  // the loop's bounds, in Plan::setup
  Work work = {};
};

// The shape of an array, or of the formula's domain with some axes cut to size 1.
struct Extent {
  int array = -1;
  u32 collapsed_axes = 0;

  auto operator<=>(const Extent&) const = default;
};

// One walk over a domain.
struct Pass {
  bool has(Op op) const { return std::ranges::count(body, op, &Instruction::op) != 0; }

  Extent domain;
  u32 reduced_axes = 0;
  bool wide = false;      // whether positions and offsets need 64 bits
  bool in_lines = false;  // the body itself reduces, and goes on with the results, so it needs whole lines at once
  bool resumes = false;   // its loops are too long for one launch
  Rounding rounding = Rounding::exact;
  bool is_stencil = false;
  bool has_masked_loop = false;  // one that each element leaves in its own time
  std::vector<Stream> streams;
  std::vector<Gathered> gathered;
  std::vector<int> uniforms;  // places in Plan::setup

  Code body;
  std::vector<Store> stores;
  std::vector<Reducer> reducers;

  Code epilogue;               // once for each result of the reducers
  std::vector<Store> results;  // from the epilogue or, in lines, from the body

  std::vector<Region> regions;
  std::vector<int> after = {};  // the passes whose temporaries it reads
  std::string key;              // equal only for passes that compile to the same kernel
};

// A formula, specialised for the types of its bindings.
struct Plan {
  struct Output {
    int symbol;
    Type type;  // of storage that is made for it
    u32 collapsed_axes = 0;
    u32 dropped_axes = 0;
  };

  struct Temporary {
    Type type;
    Extent extent;
    bool is_cleared = false;
    bool is_copy = false;  // of the extent's array, strides and all, for a pass that must not yet change it
  };

  // A reduction that has no answer for no elements.
  struct Extreme {
    std::string name;
    u32 collapsed_axes, reduced_axes;
  };

  Code setup;               // computed on the host, once per run
  std::vector<int> domain;  // places in `setup`, if the text has an `over`
  std::vector<Pass> passes;
  std::optional<Pass> in_lines;  // does the work of all the passes, for a back end that can hold a line
  std::vector<Output> outputs;
  std::vector<Temporary> temporaries;
  std::vector<Extreme> extremes;
  std::vector<Warning> warnings;
  std::string names;  // and their types, for explain()

  i64 bytes() const;  // that it holds, roughly
};

}  // namespace graft::formula
