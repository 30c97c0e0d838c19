#include "gpu/formulas/maths_library.h"

#include <string_view>
#include <vector>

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

}  // namespace

std::string maths_definitions(const std::set<std::string>& functions) {
  if (functions.empty()) return {};
  static const std::vector<Item>& items = *new std::vector(split_library());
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
