#include "routines/formulas/temporaries.h"

#include "routines/formulas/domain.h"

namespace graft::routines {

void Temporaries::arrange(const formula::Plan& plan, const Dims& domain, std::span<const View* const> arrays) {
  views_.clear();
  places_.clear();
  for (const auto& [type, extent, is_cleared, is_copy] : plan.temporaries) {
    const View* model = extent.array < 0 ? nullptr : arrays[extent.array];
    const Dims shape = model ? model->shape : collapsed(domain, extent.collapsed_axes);
    const View& view = views_.emplace_back(is_copy ? *model : View::packed(type, nullptr, shape));
    const i64 bytes =
        is_copy && !view.empty() ? (view.highest() - view.lowest() + 1) * size_of(type) : checked_bytes(type, shape);
    places_.push_back({0, bytes, is_copy ? model : nullptr});
  }
  bytes_ = 0;
  for (const bool cleared : {true, false}) {
    cleared_bytes_ = bytes_;
    for (std::size_t at = 0; at < places_.size(); ++at) {
      if (plan.temporaries[at].is_cleared == cleared)
        places_[at].offset = std::exchange(bytes_, bytes_ + round_up(places_[at].bytes, 256));
    }
  }
}

Buffer Temporaries::allocate(Context& context) {
  Buffer memory = context.allocate(bytes_);
  for (std::size_t at = 0; at < views_.size(); ++at) {
    if (places_[at].bytes > 0)
      views_[at].data = memory.data() + places_[at].offset - views_[at].lowest() * size_of(views_[at].type);
  }
  return memory;
}

void Temporaries::fill(Context& context, const Buffer& memory) const {
  if (cleared_bytes_ > 0) context.use<Formulas>()->clear(memory.data(), cleared_bytes_);
  for (const auto& [offset, bytes, original] : places_) {
    if (original && bytes > 0)
      context.copy_bytes(memory.data() + offset, original->data + original->lowest() * size_of(original->type), bytes);
  }
}

}  // namespace graft::routines
