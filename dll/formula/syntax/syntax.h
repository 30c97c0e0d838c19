// A parsed formula. Expressions and statements are flat lists, so that no later step recurses on the user's text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/generated/arrays.h"
#include "core/numbers.h"
#include "formula/syntax/place.h"

namespace graft::formula {

struct Function;

enum class Sampling { subscript, nearest, linear, cubic };
enum class Reduction { sum, prod, mean, var, amin, amax, argmin, argmax, any, all, count };

// Its operands come before it in the list.
struct Node {
  enum class Kind { integer, real, name, call, sample, size };

  Kind kind;
  Place place;
  std::vector<int> operands = {};  // of a call; a sample's coordinates; a size's axis
  std::string word = {};           // the name, the array or the operator, as written
  int symbol = -1;
  i64 integer = 0;
  f64 real = 0;
  const Function* function = nullptr;
  Sampling sampling = Sampling::subscript;
  Border border = Border::constant;
  int fill = -1;
  bool bracketed = false;
  bool at_own_index = false;  // a subscript that is exactly the outputs' indices
};

struct Statement {
  enum class Kind { let, assign, reduce, loop, end_loop };

  Kind kind;
  Place place;
  std::string target = {};  // or the loop's counter
  int symbol = -1;
  int first_node = 0, end_node = 0;  // its expressions
  int value = -1, limit = -1;        // a loop runs from value to limit
  std::vector<std::string> indices = {};
  Reduction reduction = Reduction::sum;
  std::optional<std::vector<i32>> axes = {};
  std::vector<int> carried = {};  // the symbols from outside a loop that it assigns
};

struct Symbol {
  enum class Role { external, local, counter, index };

  Role role;
  std::string name;
  int axis = -1;  // of an index

  // How the text uses an external name.
  bool is_input = false;
  bool read_whole = false;  // with no subscript
  bool read_at_own_index = false;
  bool read_elsewhere = false;
  bool needs_array = false;  // subscripted, sampled or measured
  bool is_output = false;
  bool is_reduced = false;
  bool is_subscripted_output = false;
};

struct Syntax {
  std::vector<Node> nodes;
  std::vector<Statement> statements;
  std::vector<Symbol> symbols;  // the external ones first, in order of appearance
  int externals = 0;
  int index_count = 0;
};

// Leaves the symbols to resolve_names.
Syntax parse(std::string_view text);
void resolve_names(Syntax& syntax);

std::string_view name_of(Reduction reduction);

}  // namespace graft::formula
