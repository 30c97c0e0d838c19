#include "formula/source.h"

#include "formula/graph/graph.h"
#include "formula/limits.h"

namespace graft::formula {

std::shared_ptr<const Source> Source::of(std::string_view text) {
  if (std::ssize(text) > longest_text)
    fail(Status::limit, "text has {} bytes, but a formula may have 64 KiB", text.size());
  struct Recent {
    std::mutex mutex;
    LruCache<std::string, const Source> sources{256};
  };
  static Recent& recent = *new Recent;
  const std::lock_guard lock(recent.mutex);
  return recent.sources.get(text, [&] { return std::make_shared<Source>(text); });
}

Source::Source(std::string_view text) : syntax_(parse(text)) { resolve_names(syntax_); }

std::shared_ptr<const Plan> Source::plan(const Signature& signature) const {
  const std::lock_guard lock(mutex_);
  return plans_.get(signature, [&] {
    Graph graph;
    lower(syntax_, signature, graph);
    return std::make_shared<Plan>(schedule(graph, signature));
  });
}

}  // namespace graft::formula
