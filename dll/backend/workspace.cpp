#include "backend/workspace.h"

#include "backend/context.h"

namespace graft {
namespace {

constexpr i64 stretch_alignment = 256;

thread_local Workspace* workspace_in_use;

}  // namespace

Stretch take_stretch(std::vector<Stretch>& taken, i64 bytes) {
  Stretch found{0, round_up(bytes, stretch_alignment)};
  auto next = taken.begin();
  for (; next != taken.end() && next->offset < found.end(); ++next) found.offset = next->end();
  return *taken.insert(next, found);
}

Workspace::Use::Use(Workspace& workspace, std::span<const Stretch> taken) : before_(workspace_in_use) {
  workspace.taken_.assign(taken.begin(), taken.end());
  workspace_in_use = &workspace;
}

Workspace::Use::Use(std::nullptr_t) noexcept : before_(std::exchange(workspace_in_use, nullptr)) {}

Workspace::Use::~Use() { workspace_in_use = before_; }

Workspace* Workspace::in_use(const Context& context) noexcept {
  Workspace* workspace = workspace_in_use;
  return workspace && &workspace->context_ == &context ? workspace : nullptr;
}

void Workspace::grow() {
  if (!must_grow()) return;
  block_ = {};
  block_ = context_.allocate(wanted_);
}

Buffer Workspace::allocate(i64 bytes, Need need) {
  const Stretch stretch = take_stretch(taken_, bytes);
  Buffer overflow;
  if (stretch.end() > block_.bytes()) {
    const Use outside(nullptr);
    overflow = context_.allocate(bytes, need);
    if (!overflow.data()) {
      std::erase(taken_, stretch);
      return {};
    }
  }
  want(stretch.end());
  std::byte* memory = overflow.data() ? overflow.data() : block_.data() + stretch.offset;
  loans_.push_back({memory, stretch, std::move(overflow)});
  return {*this, memory, bytes};
}

void Workspace::recycle(std::byte* block, i64 /*bytes*/) noexcept {
  const auto loan = std::ranges::find(loans_, block, &Loan::data);
  std::erase(taken_, loan->stretch);
  loans_.erase(loan);
}

}  // namespace graft
