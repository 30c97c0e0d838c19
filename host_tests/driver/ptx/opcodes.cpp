#include "opcodes.h"

#include <algorithm>
#include <unordered_map>

namespace ptx {
namespace {

std::unordered_map<std::string, Meaning>& table() {
  static auto& table = *new std::unordered_map<std::string, Meaning>;
  return table;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

// Its place among the words, or -1.
int place_in(std::string_view words, std::string_view word) {
  const std::vector<std::string_view> list = split(words, ' ');
  const auto found = std::ranges::find(list, word);
  return found == list.end() ? -1 : static_cast<int>(found - list.begin());
}

// One thread runs at a time, so caches, scopes and orders change nothing; and an approximation may be exact.
constexpr std::string_view ignored =
    "approx full uni aligned nc ca cg cs lu cv wb wt weak cta gl gpu sys sc acq_rel L1::no_allocate L2::128B";

// Each comparison's place is its set of relations.
constexpr std::string_view comparisons = "- lt eq le gt ne ge num nan ltu equ leu gtu neu geu";
constexpr std::string_view unsigned_comparisons = "- lo - ls hi - hs";

bool read_modifier(std::string_view name, std::string_view word, Instruction& instruction) {
  if (const int at = std::max(place_in(comparisons, word), place_in(unsigned_comparisons, word));
      at > 0 && name == "setp") {
    instruction.relations = at;
  } else if (const int mode = place_in("rn rz rm rp rni rzi rmi rpi", word); mode >= 0) {
    instruction.rounding = static_cast<Rounding>(mode % 4);
    instruction.rounds_to_whole = mode >= 4;
  } else if (const int space = place_in("const global shared local param", word); space >= 0) {
    instruction.space = static_cast<Space>(std::max(space, 1));
  } else if (word == "v2" || word == "v4") {
    instruction.vector = word[1] - '0';
  } else if (word == "ftz") {
    instruction.flushes = true;
  } else if (word == "sat") {
    instruction.saturates = true;
  } else if (place_in("volatile relaxed acquire release", word) >= 0) {
    instruction.is_volatile = true;
  } else {
    return place_in(ignored, word) >= 0;
  }
  return true;
}

void define_control() {
  define("bra", "", {nullptr, 0, Flow::branch});
  define("call", "", {nullptr, 0, Flow::call});
  define("ret", "", {nullptr, 0, Flow::leave});
  define("exit", "", {nullptr, 0, Flow::leave});
  define("trap", "",
         {[](Warp&, Op, Mask lanes) {
            throw Fault{Fault::undefined, "a trap", std::countr_zero(lanes)};
          },
          0});
}

// A quotient or a root is refined in about ten.
int f64_operations_of(std::string_view name, std::string_view opcode) {
  if (opcode.find(".f64") == std::string_view::npos || place_in("ld st mov selp neg abs", name) >= 0) return 0;
  return place_in("div rcp sqrt", name) >= 0 ? 10 : 1;
}

std::pair<Instruction, int> decode_anew(std::string_view opcode) {
  if (table().empty()) {
    for (const auto family :
         {define_control, define_integers, define_reals, define_conversions, define_accesses, define_collectives})
      family();
  }
  Instruction instruction;
  const std::vector<std::string_view> words = split(opcode, '.');
  std::string key(words.front());
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (read_modifier(words.front(), words[at], instruction)) continue;
    key.append(".").append(words[at]);
    if (const Type type = type_named(words[at]); type.kind != 0) instruction.type = type;
    if (instruction.result_type.kind == 0) instruction.result_type = instruction.type;
  }
  const auto found = table().find(key);
  if (found == table().end() || (instruction.saturates && instruction.type.kind != 'f' && words.front() != "cvt"))
    throw Fault{Fault::invalid_ptx, "the stand-in does not know this instruction"};
  instruction.run = found->second.run;
  instruction.f64_operations = f64_operations_of(words.front(), opcode);
  instruction.flow = found->second.flow;
  return {instruction, found->second.sources};
}

}  // namespace

void define(std::string_view name, std::string_view types, Meaning meaning) {
  if (types.empty()) table()[std::string(name)] = meaning;
  for (const std::string_view type : split(types, ' ')) table()[std::string(name).append(".").append(type)] = meaning;
}

Type type_named(std::string_view name) {
  if (name == "pred") return {'p', 1};
  if (name.empty() || std::string_view("busf").find(name[0]) == std::string_view::npos) return {};
  const int size = place_in("8 16 32 64", name.substr(1));
  return size < 0 ? Type() : Type{name[0], 1 << size};
}

std::pair<Instruction, int> decode(std::string_view opcode) {
  static auto& known = *new std::unordered_map<std::string, std::pair<Instruction, int>>;
  const std::string key(opcode);
  const auto found = known.find(key);
  return found != known.end() ? found->second : known[key] = decode_anew(opcode);
}

}  // namespace ptx
