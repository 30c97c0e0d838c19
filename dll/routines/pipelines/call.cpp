#include "routines/pipelines/call.h"

namespace graft::routines::pipelines {

Call::Call(std::string_view name, Context* context, Turn turn) : name_(name) {
  if (!context) return;
  task_.emplace(context->controls);
  recording_ = Recording::of(*context);
  if (turn == Turn::taken) {
    turn_ = std::unique_lock(context->queue());
    if (!context->is_gpu()) context->controls.begin_stretch(0, 1);
    if (recording_) recording_->begin_call();
  }
  span_.emplace(*context, name);
}

void Call::record(std::vector<ArrayUse> arrays, std::function<void(Operands)> again, std::span<const Array> more) {
  for (const Array& array : more) arrays.push_back({&array});
  recording_->add_call({.name = std::string(name_),
                        .call = std::move(again),
                        .is_direct = step_.is_direct,
                        .has_state = step_.has_state},
                       arrays);
}

void Call::record_formula() {
  if (recording_) recording_->add_formulas(name_);
}

}  // namespace graft::routines::pipelines
