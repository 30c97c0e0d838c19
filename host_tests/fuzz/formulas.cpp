// Any text, with any types bound to its names, gives an error or a plan that passes the verifier.
#include <cstdlib>

#include "formula/source.h"

using namespace graft;
using namespace graft::formula;

// A name's first letter gives its type, and its length its rank.
extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) try {
  const Source source({reinterpret_cast<const char*>(data), size});
  const int indices = source.syntax().index_count;
  Signature signature{.rank = indices == 0 ? 2 : indices, .wide = size % 2 == 0, .long_loops = size % 5 == 0};
  for (const Symbol& name : source.names()) {
    const int choice = name.name[0] % 17;
    const Type type = all_types[choice % all_types.size()];
    const bool is_array = choice < 14 || name.needs_array || name.is_output;
    const Type number = choice == 14 ? Type::i64 : choice == 15 ? Type::f64 : Type::c128;
    const auto rank = static_cast<u8>(name.is_subscripted_output ? name.subscript_count : name.name.size() % 4);
    BindingClass& binding = signature.bindings.emplace_back(
        is_array ? BindingClass{BindingClass::Kind::array, type, false, rank, size % 3 == 0}
                 : BindingClass{BindingClass::Kind::number, number, choice == 14 && size % 3 == 0});
    if (!name.fixed_sizes.empty() || (binding.small && name.fixed_up_to > 0)) binding.fixed.fill(3);
  }
  source.plan(signature);
  return 0;
} catch (const Error& error) {
  if (error.status() == Status::internal) std::abort();
  return 0;
}
