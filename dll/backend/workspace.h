// All the memory of a pipeline: one block, in which its intermediates lie and its steps find their scratch space.
#pragma once

#include <list>
#include <set>
#include <span>

#include "backend/memory.h"

namespace graft {

class Context;

struct Stretch {
  i64 offset = 0, bytes = 0;

  i64 end() const { return offset + bytes; }
  bool operator==(const Stretch&) const = default;
};

// Adds the lowest stretch of that size that is free to a list, which is in order.
Stretch take_stretch(std::vector<Stretch>& taken, i64 bytes);

class Workspace final : private BlockOwner {
 public:
  explicit Workspace(Context& context) : context_(context) {}

  // While it lasts, the context gives this thread memory from the workspace, around the stretches that are taken.
  // What does not fit comes from the context after all, and counts towards the next size.
  class Use {
   public:
    Use(Workspace& workspace, std::span<const Stretch> taken);
    explicit Use(std::nullptr_t) noexcept;
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    Workspace* before_;
  };
  static Workspace* in_use(const Context& context) noexcept;

  std::byte* data() const { return block_.data(); }
  i64 bytes() const { return block_.bytes(); }
  i64 wanted_bytes() const { return wanted_; }
  bool must_grow() const { return wanted_ > block_.bytes(); }
  void want(i64 bytes) { wanted_ = std::max(wanted_, bytes); }

  // Takes a block for all that has been wanted, if it lacks one. The contents are lost.
  void grow();

  Buffer allocate(i64 bytes, Need need);
  void keep(std::shared_ptr<const void> plan) { kept_.insert(std::move(plan)); }

 private:
  struct Loan {
    std::byte* data;
    Stretch stretch;
    Buffer overflow;
  };

  void recycle(std::byte* block, i64 bytes) noexcept override;

  Context& context_;
  Buffer block_;
  i64 wanted_ = 0;
  std::vector<Stretch> taken_;
  std::list<Loan> loans_;
  std::set<std::shared_ptr<const void>> kept_;
};

}  // namespace graft
