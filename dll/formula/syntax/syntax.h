// A parsed formula. Expressions and statements are flat lists, so that no later step recurses on the user's text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/dims.h"
#include "formula/syntax/place.h"

namespace graft::formula {

struct Function;

enum class Sampling : u8 { subscript, nearest, linear, cubic };
enum class Reduction : u8 { sum, prod, mean, var, std, amin, amax, argmin, argmax, any, all, count };

// Its operands come before it in the list.
struct Node {
  enum class Kind : u8 {
    integer,
    real,
    truth,
    name,
    call,
    sample,      // (coordinates)
    size,        // (axis)
    whole_axis,  // the subscript `:`
    list,        // (items)
    reduction,   // (value)
    derivative,  // (value, name)
    user_call,   // (arguments); only until calls are inlined
    returned,    // what the statement `integer`, a call, gives
    alias,       // a name that a call passes on without reading it
    stored,      // (value): as an array of the type `integer` would give it back; only in a joined formula
  };

  Kind kind;
  Place place;
  std::vector<int> operands = {};
  std::string word = {};  // the name, the array or the operator, as written
  int symbol = -1;
  int fill = -1;
  i64 integer = 0;
  f64 real = 0;
  const Function* function = nullptr;
  std::optional<std::vector<i32>> axes = {};
  Reduction reduction = Reduction::sum;
  Sampling sampling = Sampling::subscript;
  Border border = Border::constant;
  bool bracketed = false;
  bool at_own_index = false;  // a subscript that is exactly the domain's indices
};

struct Statement {
  enum class Kind : u8 {
    let,
    assign,
    over,  // one index, from `value` to `limit`

    // These open a block, and `end` closes it. `otherwise` closes a branch's first block and opens its second.
    loop,
    branch,
    otherwise,
    call,
    end,

    // Only until remove_exits().
    leave_loop,
    leave_round,
    leave_call,
  };
  enum class Update : u8 { none, add, subtract, multiply, divide, min, max };

  Kind kind;
  Place place;
  std::string target = {};  // or the counter, the index or the function
  int symbol = -1;
  int first_node = 0, end_node = 0;  // its expressions
  int value = -1, limit = -1;        // a loop runs from value to limit
  int most_rounds = -1;
  std::vector<int> subscripts = {};  // or a call's aliases
  Update update = Update::none;

  std::vector<std::string> parameters = {};  // one for each alias
  std::string running_flag = {};             // a loop goes on while this local is true
  int running = -1;                          // its symbol
  int end = -1;                              // of a loop
  std::vector<int> carried = {};             // the symbols from outside a block that it assigns
  bool worth_unrolling = false;
  std::optional<bool> is_single = {};  // in a joined formula, where each part has its own precision
};

struct Body {
  std::vector<Node> nodes;
  std::vector<Statement> statements;
};

struct Symbol {
  enum class Role : u8 { external, local, counter, index };
  enum class Writing : u8 {
    whole,      // each element of the domain has one place
    owned,      // each has places of its own
    scattered,  // several may meet
  };

  // A size that is compiled in, if it is not above `largest`.
  struct FixedSize {
    int axis;
    i64 largest;
    bool operator==(const FixedSize&) const = default;
  };

  Role role;
  std::string name;
  Place place = {};  // where it is last assigned
  int axis = -1;     // of an index
  bool is_differentiated_by = false;

  // How the text uses an external name.
  bool is_input = false;
  bool read_whole = false;  // with no subscript
  bool read_at_own_index = false;
  bool read_elsewhere = false;
  bool needs_array = false;  // subscripted, sampled or measured
  bool is_trusted = false;   // to be subscripted only inside it
  std::vector<FixedSize> fixed_sizes = {};
  i64 fixed_up_to = 0;  // an integer of at most this size is compiled in

  bool is_output = false;
  bool is_reduced = false;  // by the outermost call of its one assignment
  bool is_subscripted_output = false;
  bool is_conditional = false;  // some path leaves it unassigned
  bool is_read_back = false;
  Writing writing = Writing::whole;
  Statement::Update update = Statement::Update::none;  // that all its assignments share; subtracting counts as adding
  bool has_mixed_updates = false;
  int subscript_count = 0;
  Dims index_axes = {};                    // unless it is scattered: its axis for each index
  std::optional<u32> collapsed_axes = {};  // in a joined formula, where the arrays say so
};

struct Syntax : Body {
  std::vector<Symbol> symbols;  // the external ones first, in order of appearance
  int externals = 0;
  int index_count = 0;
  bool has_over = false;
  bool has_reductions = false;
  bool is_single = false;         // precision f32
  bool reads_old_outputs = true;  // as text does that has only the statements of release 1.0
  std::optional<Dims> joined_over;
  std::vector<Warning> warnings;

  std::span<const Symbol> names() const { return std::span(symbols).first(externals); }
};

struct Definition {
  std::string name;
  Place place;
  std::vector<std::string> parameters;
  Body body;
};

struct Parsed {
  Syntax main;
  std::vector<Definition> definitions;
};

// The local that `return` assigns. No text can spell it.
inline constexpr std::string_view result_name = "#result";

// The steps from text to Syntax, in order.
Parsed parse(std::string_view text);
void remove_exits(Body& body);
Syntax inline_calls(Parsed parsed);
void resolve_names(Syntax& syntax);
void classify_outputs(Syntax& syntax);
void choose_constants(Syntax& syntax);

// Makes a whole formula the body of the host's function `model`, with its one output as the result.
void define_model(Parsed& host, Parsed model, std::string_view output);

std::string_view name_of(Reduction reduction);

}  // namespace graft::formula
