#include "gpu/formulas/maths_library.h"

#include <algorithm>
#include <vector>

#include "core/text.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(formulas_maths);

namespace graft::gpu {
namespace {

// A function, its prototype, or a table.
struct Item {
  std::string_view name, text;
};

Item item_of(std::string_view text) {
  // Not visible, so that the compiler drops a function once it has inlined it.
  if (text.starts_with(".visible ")) text.remove_prefix(text.find(' ') + 1);
  const std::size_t end = text.starts_with(".func") ? text.find_first_of("(\r\n", text.find(')')) : text.find('[');
  const std::size_t start = text.rfind(' ', end) + 1;
  return {text.substr(start, end - start), text};
}

// nvcc starts each item with a directive in the first column, and indents those inside one.
std::vector<Item> split_library() {
  const std::string_view library = reinterpret_cast<const char*>(graft_cuda_formulas_maths);
  std::vector<Item> items;
  for (std::size_t start = library.find("\n.", library.find(".address_size")); start != std::string_view::npos;) {
    const std::size_t end = library.find("\n.", start + 1);
    items.push_back(item_of(library.substr(start + 1, end - start)));
    start = end;
  }
  return items;
}

const std::vector<Item>& library_items() {
  static const std::vector<Item>& items = *new std::vector(split_library());
  return items;
}

}  // namespace

std::optional<std::string> maths_in_line(std::string_view function, std::span<const std::string> arguments,
                                         std::string_view result) {
  constexpr int most_statements = 70;
  const std::string_view definition = std::ranges::find(library_items(), function, &Item::name)->text;
  if (std::ranges::count(definition, ';') > most_statements || definition.find("__internal") != std::string_view::npos)
    return std::nullopt;
  const std::size_t start = definition.find('{'), end = definition.find("ret;");
  if (end + 3 != definition.rfind(';')) return std::nullopt;  // Code follows the return, and would need a jump over it.
  std::string body = replaced(std::string(definition.substr(start, end - start)), "%", "%own_");
  body = replaced(replaced(body, "ld.param", "mov"), "st.param", "mov");
  body = replaced(replaced(body, "[func_retval0+0]", result), "[func_retval0]", result);
  for (std::size_t at = 0; at < arguments.size(); ++at)
    body = replaced(body, text("[{}_param_{}]", function, at), arguments[at]);
  return replaced(body, "$L", text("${}", result.substr(1))) + "}\n";
}

std::string maths_definitions(const std::set<std::string>& functions) {
  if (functions.empty()) return {};
  const std::vector<Item>& items = library_items();
  std::set<std::string_view> needed(functions.begin(), functions.end());
  std::string definitions;
  for (std::size_t known = 0; known != needed.size();) {
    known = needed.size();
    definitions.clear();
    for (const Item& item : items) definitions += needed.contains(item.name) ? item.text : "";
    for (const Item& item : items) {
      if (item.name.starts_with("__") && definitions.find(item.name) != std::string::npos) needed.insert(item.name);
    }
  }
  return definitions;
}

}  // namespace graft::gpu
