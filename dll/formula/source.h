#pragma once

#include <memory>
#include <span>

#include "formula/plan/plan.h"
#include "formula/syntax/syntax.h"
#include "formula/types/signature.h"

namespace graft::formula {

// A formula's text, parsed. Recent ones, and their plans, are shared by all formulas in the process. Thread-safe.
class Source {
 public:
  static std::shared_ptr<const Source> of(std::string_view text);
  explicit Source(std::string_view text);
  explicit Source(Syntax syntax);

  // The text has a function `model`, whose arguments are named as that formula's inputs. Its body becomes the formula.
  // Subscripts of the text's arrays whose names have the prefix are not checked.
  static constexpr std::string_view trusted_prefix = "trusted_";
  static std::shared_ptr<const Source> around(const Source& model, std::string_view text);
  Source(const Source& model, std::string_view text);

  // Lets go of all that is shared. What a formula still uses lasts as long as that does.
  static void forget_all();

  const Syntax& syntax() const { return syntax_; }

  // Inputs and outputs, by symbol.
  std::span<const Symbol> names() const { return syntax_.names(); }

  // Fails if the types break a rule.
  std::shared_ptr<const Plan> plan(const Signature& signature) const;

  i64 bytes() const;  // that it holds, roughly

 private:
  Plan compile(const Signature& signature) const;

  Syntax syntax_;
  std::string text_;
  bool has_model_ = false;
  u64 serial_;  // no other has had it
};

}  // namespace graft::formula
