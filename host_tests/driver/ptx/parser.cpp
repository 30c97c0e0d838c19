// Reads a module's text, and resolves every name. It is no validator: ptxas checks the types of what is emitted.
#include <charconv>
#include <cstring>
#include <unordered_map>

#include "opcodes.h"
#include "tokens.h"

namespace ptx {
namespace {

using Name = std::string_view;

[[noreturn]] void refuse(std::string_view why, Name name = {}) {
  throw Fault{Fault::invalid_ptx, std::string(why).append(name)};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

u64 whole_number(Name word, int base = 10) {
  if (word.starts_with("0x") || word.starts_with("0X")) return whole_number(word.substr(2), 16);
  if (word.ends_with('U')) word.remove_suffix(1);
  u64 value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  if (error != std::errc() || end != word.data() + word.size()) refuse("expected a number at ", word);
  return value;
}

struct Declaration {
  Name name;
  u64 alignment = 0, element = 0, size = 0;
};

struct Symbol {
  enum Kind { rows, address } kind;  // a register or a call's parameter; a variable in memory
  u64 place, size = 0;
};

struct Scope {
  std::unordered_map<Name, Symbol> symbols;
  std::unordered_map<Name, u64> ranges;  // as in %r<100>. Each gets its row when it is first used
  std::unordered_map<Name, int> labels;
  std::vector<std::pair<int, Name>> branches;
};

class Parser {
 public:
  Parser(std::string_view module, Name kernel, Author author) : tokens_(module) {
    program_.is_strict = author == Author::emitter;
    program_.name = kernel;
    constexpr std::array<Name, special::count> specials{
        "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",     "%ntid.z", "%ctaid.x",
        "%ctaid.y",     "%ctaid.z",     "%nctaid.x",    "%nctaid.y",    "%nctaid.z",   "%laneid", "%warpid",
        "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};
    for (u64 row = 0; const Name name : specials) declare(name, {Symbol::rows, row++});
    declare("_", {Symbol::rows, new_rows(1)});
    declare("WARP_SZ", {Symbol::address, warp_size});
  }

  Program parse() {
    try {
      while (!tokens_.at_end()) module_item();
    } catch (Fault& fault) {
      fault.what = "kernel " + program_.name + ", at `" + std::string(statement_.substr(0, 120)) + "`: " + fault.what;
      throw;
    }
    if (program_.entry < 0) refuse("the module has no kernel ", program_.name);
    for (const Call& call : program_.calls) {
      const Function& function = program_.functions[call.function];
      if (function.entry < 0 || function.parameters.size() != call.arguments.size() ||
          function.results.size() != call.results.size())
        refuse("a call fits no function's definition, in kernel ", program_.name);
    }
    return std::move(program_);
  }

 private:
  // Names

  u64 new_rows(u64 count) { return std::exchange(program_.rows, program_.rows + static_cast<int>(count)); }
  void declare(Name name, Symbol symbol) { scopes_.back().symbols.insert_or_assign(name, symbol); }

  Symbol look_up(Name name) {
    const Name stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) return found->second;
      const auto range = scope->ranges.find(stem);
      if (range != scope->ranges.end() && stem != name && whole_number(name.substr(stem.size())) < range->second)
        return scope->symbols[name] = {Symbol::rows, new_rows(1)};
    }
    refuse("nothing is called ", name);
  }

  int constant(u64 bits) {
    const auto [found, is_new] = constants_.try_emplace(bits, program_.rows);
    if (is_new) program_.constants.push_back({static_cast<int>(new_rows(1)), bits});
    return found->second;
  }

  // Declarations

  void module_item() {
    statement_ = tokens_.statement();
    const Name word = tokens_.take();
    if (word == ".version" || word == ".target" || word == ".address_size") {
      tokens_.take();
    } else if (word == ".entry") {
      kernel();
    } else if (word == ".func") {
      function();
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      variable(word);
    }
  }

  // What follows the space. An array with no length has size 0.
  Declaration declaration() {
    Declaration made;
    while (tokens_.peek().starts_with('.')) {
      const Name word = tokens_.take();
      if (word == ".align") made.alignment = whole_number(tokens_.take());
      if (const Type type = type_named(word.substr(1)); type.kind != 0) made.size = made.element = type.bytes;
    }
    if (made.element == 0) refuse("expected a type at ", tokens_.peek());
    made.alignment = std::max(made.alignment, made.element);
    made.name = tokens_.take();
    while (tokens_.take_if("[")) {
      made.size *= tokens_.peek() == "]" ? 0 : whole_number(tokens_.take());
      tokens_.expect("]");
    }
    return made;
  }

  // A gap lies before each, so that running off one does not land in the next.
  void place(std::vector<Extent>& space, const Declaration& variable) {
    constexpr u64 gap = 64;
    const u64 start = (end_of(space) + gap + variable.alignment - 1) / variable.alignment * variable.alignment;
    space.push_back({start, variable.size});
    declare(variable.name, {Symbol::address, start});
  }

  void table(const Declaration& variable) {
    const std::size_t start = (program_.tables.size() + 15) / 16 * 16;
    program_.tables.resize(start + variable.size);
    declare(variable.name, {Symbol::address, tables_start + start});
    if (!tokens_.take_if("=")) return;
    const bool is_list = tokens_.take_if("{");
    for (u64 at = 0; at == 0 || tokens_.take_if(","); at += variable.element) {
      if (at >= variable.size) refuse("too many values for ", variable.name);
      const u64 bits = literal();
      std::memcpy(&program_.tables[start + at], &bits, variable.element);
    }
    if (is_list) tokens_.expect("}");
  }

  static void add_rows(const Symbol& parameter, std::vector<int>& rows) {
    for (u64 at = 0; 4 * at < parameter.size; ++at) rows.push_back(static_cast<int>(parameter.place + at));
  }

  Symbol call_parameter(const Declaration& variable) {
    const Symbol symbol{Symbol::rows, new_rows((variable.size + 3) / 4), variable.size};
    declare(variable.name, symbol);
    return symbol;
  }

  void registers(Name name) {
    for (;; name = tokens_.take()) {
      if (tokens_.take_if("<")) {
        scopes_.back().ranges[name] = whole_number(tokens_.take());
        tokens_.expect(">");
      } else {
        declare(name, {Symbol::rows, new_rows(1)});
      }
      if (!tokens_.take_if(",")) return;
    }
  }

  void variable(Name space) {
    const Declaration made = declaration();
    if (space == ".reg") {
      registers(made.name);
    } else if (space == ".param") {
      call_parameter(made);
    } else if (space == ".shared" && made.size == 0) {
      declare(made.name, {Symbol::address, dynamic_shared_start});
    } else if (space == ".shared" || space == ".local") {
      place(space == ".shared" ? program_.shared : program_.local, made);
    } else if (space == ".global" || space == ".const") {
      table(made);
    } else {
      refuse("the stand-in does not know ", space);
    }
    tokens_.expect(";");
  }

  // Calls item() for each of a list in parentheses, if there is one.
  template <class Item>
  void list(Item item) {
    if (!tokens_.take_if("(")) return;
    while (!tokens_.take_if(")")) {
      item();
      tokens_.take_if(",");
    }
  }

  void kernel() {
    if (tokens_.take() != program_.name) {
      while (tokens_.take() != "{") continue;
      for (int depth = 1; depth > 0; tokens_.take()) depth += (tokens_.peek() == "{") - (tokens_.peek() == "}");
      return;
    }
    scopes_.emplace_back();
    list([&] { place(program_.parameters, declaration()); });
    while (tokens_.peek() != "{") {
      if (tokens_.take() != ".maxntid") continue;
      program_.most_threads = static_cast<i64>(whole_number(tokens_.take()));
      while (tokens_.take_if(",")) program_.most_threads *= static_cast<i64>(whole_number(tokens_.take()));
    }
    program_.entry = body();
    scopes_.pop_back();
  }

  void function() {
    Function made;
    scopes_.emplace_back();
    list([&] { add_rows(call_parameter(declaration()), made.results); });
    const auto [found, is_new] = functions_.try_emplace(tokens_.take(), static_cast<int>(program_.functions.size()));
    if (is_new) program_.functions.emplace_back();
    list([&] { add_rows(call_parameter(declaration()), made.parameters); });
    if (!tokens_.take_if(";")) {
      made.entry = body();
      program_.functions[found->second] = made;
    }
    scopes_.pop_back();
  }

  // Statements

  int next_instruction() const { return static_cast<int>(program_.code.size()); }

  int body() {
    const int entry = next_instruction();
    block();
    if (!scopes_.back().branches.empty()) refuse("there is no label ", scopes_.back().branches.front().second);
    program_.code.push_back(decode("ret").first);
    return entry;
  }

  void block() {
    tokens_.expect("{");
    scopes_.emplace_back();
    while (!tokens_.take_if("}")) tokens_.peek() == "{" ? block() : statement();
    const Scope ended = std::move(scopes_.back());
    scopes_.pop_back();
    for (const auto& branch : ended.branches) {
      if (const auto label = ended.labels.find(branch.second); label != ended.labels.end()) {
        program_.code[branch.first].target = label->second;
      } else {
        scopes_.back().branches.push_back(branch);
      }
    }
  }

  void statement() {
    statement_ = tokens_.statement();
    Name word = tokens_.take();
    if (word == ".pragma") {
      while (tokens_.take() != ";") continue;
    } else if (word.starts_with('.')) {
      variable(word);
    } else if (tokens_.take_if(":")) {
      if (!scopes_.back().labels.emplace(word, next_instruction()).second) refuse("there are two labels ", word);
    } else {
      const bool is_guarded = word == "@", is_negated = is_guarded && tokens_.take_if("!");
      const int guard = is_guarded ? register_row() : -1;
      instruction(is_guarded ? tokens_.take() : word, guard, is_negated);
    }
  }

  void instruction(Name opcode, int guard, bool guard_is_negated) {
    auto [made, source_count] = decode(opcode);
    made.guard = guard;
    made.guard_is_negated = guard_is_negated;
    made.text = statement_;
    if (made.flow == Flow::branch) {
      scopes_.back().branches.emplace_back(next_instruction(), tokens_.take());
    } else if (made.flow == Flow::call) {
      made.target = call();
    } else if (tokens_.peek() != ";") {
      if (tokens_.peek() != "[" && made.type.kind != 0) results(made);
      while (made.results.count + made.sources.count == 0 || tokens_.take_if(",")) source(made);
    }
    tokens_.expect(";");
    const bool is_load = opcode.starts_with("ld."), is_store = opcode.starts_with("st.");
    if ((source_count != any_count && made.sources.count != source_count) ||
        (is_load && made.results.count != made.vector) || (is_store && made.sources.count != made.vector + 1))
      refuse("the number of operands is wrong");
    if (const Symbol parameter = std::exchange(addressed_parameter_, {}); parameter.size > 0)
      return move_parameter(made, parameter);
    program_.code.push_back(made);
  }

  // A call's parameters are in rows, so their loads and stores are moves.
  void move_parameter(const Instruction& access, const Symbol& parameter) {
    for (int at = 0; at < access.vector; ++at) {
      const u64 offset = access.offset + at * access.type.bytes;
      if (offset % 4 != 0 || offset >= parameter.size || offset + access.type.bytes > parameter.size)
        refuse("this is no word of the parameter");
      const auto row = static_cast<int>(parameter.place + offset / 4);
      Instruction move = decode("mov.b64").first;
      move.results.add(access.results.count > 0 ? access.results[at] : row);
      move.sources.add(access.results.count > 0 ? row : access.sources[at + 1]);
      move.guard = access.guard;
      move.guard_is_negated = access.guard_is_negated;
      move.text = access.text;
      program_.code.push_back(move);
    }
  }

  int call() {
    Call made{};
    list([&] { add_rows(look_up(tokens_.take()), made.results); });
    tokens_.take_if(",");
    const auto found = functions_.find(tokens_.peek());
    if (found == functions_.end()) refuse("there is no function ", tokens_.peek());
    made.function = found->second;
    tokens_.take();
    tokens_.take_if(",");
    list([&] { add_rows(look_up(tokens_.take()), made.arguments); });
    program_.calls.push_back(made);
    return static_cast<int>(program_.calls.size()) - 1;
  }

  // Operands

  int register_row() {
    const Name name = tokens_.take();
    const Symbol symbol = look_up(name);
    if (symbol.kind != Symbol::rows) refuse("expected a register at ", name);
    return static_cast<int>(symbol.place);
  }

  void results(Instruction& made) {
    const bool is_vector = tokens_.take_if("{");
    do made.results.add(register_row());
    while (tokens_.take_if(is_vector ? "," : "|"));
    if (is_vector) tokens_.expect("}");
    if (made.results.count > 1 && made.relations != 0) refuse("the stand-in's setp has one result");
  }

  // Reals are taken only in hexadecimal, as 0f3F800000 or 0d3FF0000000000000.
  u64 literal() {
    if (tokens_.take_if("-")) return 0 - whole_number(tokens_.take());
    const Name word = tokens_.take();
    const bool is_real = word.size() > 2 && Name("fFdD").find(word[1]) != Name::npos;
    return is_real ? whole_number(word.substr(2), 16) : whole_number(word);
  }

  i64 offset() { return tokens_.take_if("+") || tokens_.peek() == "-" ? static_cast<i64>(literal()) : 0; }

  int value() {
    if (tokens_.peek() == "-" || (!tokens_.at_end() && is_digit(tokens_.peek()[0]))) return constant(literal());
    const Symbol symbol = look_up(tokens_.take());
    if (symbol.size > 0) addressed_parameter_ = symbol;
    return symbol.kind == Symbol::rows ? static_cast<int>(symbol.place) : constant(symbol.place + offset());
  }

  void source(Instruction& made) {
    if (tokens_.take_if("[")) {
      made.sources.add(value());
      const i64 further = offset();
      if (made.sources.count == 1) made.offset = further;
      if (made.sources.count > 1 && further != 0) refuse("the stand-in takes no offset on a second address");
      tokens_.expect("]");
    } else if (tokens_.take_if("{")) {
      do made.sources.add(value());
      while (tokens_.take_if(","));
      tokens_.expect("}");
    } else if (tokens_.take_if("!")) {
      Instruction negation = decode("not.pred").first;
      negation.sources.add(register_row());
      negation.results.add(static_cast<int>(new_rows(1)));
      negation.text = statement_;
      program_.code.push_back(negation);
      made.sources.add(negation.results[0]);
    } else {
      made.sources.add(value());
    }
  }

  Tokens tokens_;
  Program program_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  std::unordered_map<u64, int> constants_;
  std::unordered_map<Name, int> functions_;
  std::string_view statement_;
  Symbol addressed_parameter_{};  // by the instruction that is being read
};

}  // namespace

Program parse(std::string_view module, std::string_view kernel, Author author) {
  return Parser(module, kernel, author).parse();
}

}  // namespace ptx
