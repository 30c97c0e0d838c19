#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "core/lru_cache.h"
#include "formula/graph/instruction.h"
#include "formula/syntax/syntax.h"
#include "formula/types/signature.h"

namespace graft::formula {

// A formula's text, parsed, with its plans. All formulas of one text share it. Thread-safe.
class Source {
 public:
  static std::shared_ptr<const Source> of(std::string_view text);
  explicit Source(std::string_view text);

  const Syntax& syntax() const { return syntax_; }

  // Inputs and outputs, by symbol.
  std::span<const Symbol> names() const { return std::span(syntax_.symbols).first(syntax_.externals); }

  // Fails if the types break a rule.
  std::shared_ptr<const Plan> plan(const Signature& signature) const;

 private:
  Syntax syntax_;
  mutable std::mutex mutex_;
  mutable LruCache<Signature, const Plan> plans_{256};
};

}  // namespace graft::formula
