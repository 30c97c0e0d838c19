// Any text, with any types bound to its names, gives an error or a well-formed plan.
#include <cstdlib>

#include "formula/source.h"

using namespace graft;
using namespace graft::formula;

namespace {

void check_order(const Code& code) {
  for (int at = 0; at < std::ssize(code); ++at) {
    for (const int operand : code[at].operands) {
      if (operand >= at) std::abort();
    }
    if (code[at].op < Op::add) continue;
    const int first = code[at].op == Op::select ? 1 : 0;
    for (const int operand : std::span(code[at].operands).subspan(first)) {
      if (operand >= 0 && code[operand].type != code[at].operand_type) std::abort();
    }
    if (code[at].operands[0] < 0) std::abort();
  }
}

}  // namespace

// A name's first letter gives its type, and its length its rank.
extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) try {
  const Source source({reinterpret_cast<const char*>(data), size});
  Signature signature{.rank = 2, .wide = size % 2 == 0};
  for (const Symbol& name : source.names()) {
    const int choice = name.name[0] % 16;
    const Type type = all_types[choice % all_types.size()];
    const bool is_array = choice < 13 || name.needs_array || name.is_output;
    const Type number = choice == 13 ? Type::i64 : choice == 14 ? Type::f64 : Type::c128;
    signature.bindings.push_back(
        is_array
            ? BindingClass{BindingClass::Kind::array, type, false, static_cast<u8>(name.name.size() % 4), size % 3 == 0}
            : BindingClass{BindingClass::Kind::number, number, choice == 13 && size % 3 == 0});
  }
  const auto plan = source.plan(signature);
  check_order(plan->setup);
  for (const Pass& pass : plan->passes) {
    check_order(pass.body);
    check_order(pass.epilogue);
  }
  return 0;
} catch (const Error&) {
  return 0;
}
