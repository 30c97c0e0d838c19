// The arrays that a plan's passes hand on to one another. They share one allocation, which lasts for a run.
#pragma once

#include "backend/formulas.h"

namespace graft::routines {

class Temporaries {
 public:
  // `arrays` is by symbol.
  void arrange(const formula::Plan& plan, const Dims& domain, std::span<const View* const> arrays);

  // Gives them their addresses.
  Buffer allocate(Context& context);

  // Queues what they start with.
  void fill(Context& context, const Buffer& memory) const;

  std::span<const View> views() const { return views_; }

 private:
  struct Place {
    i64 offset = 0, bytes = 0;
    const View* copy_of = nullptr;
  };

  std::vector<View> views_;
  std::vector<Place> places_;
  i64 cleared_bytes_ = 0, bytes_ = 0;  // The cleared ones come first.
};

}  // namespace graft::routines
