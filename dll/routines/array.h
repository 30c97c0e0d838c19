#pragma once

#include <memory>

#include "backend/context.h"
#include "core/view.h"

namespace graft {

// A view that keeps its memory and its context alive. Copies share the elements.
class Array : public View {
 public:
  // Packed, with undefined elements. Fails on a negative or overflowing shape.
  Array(Context& context, Type type, const Dims& shape);

  // Memory from elsewhere, which `keeper` holds on to. The queue is drained before that is let go.
  static Array borrowed(Context& context, const View& view, std::shared_ptr<void> keeper, bool is_host);

  Context& context() const { return *storage_->context; }
  bool is_host() const { return storage_->is_host; }

  // Another view of the same memory: `array.with(array.sliced(0, 1, 2))`.
  Array with(const View& view) const { return {view, storage_}; }

  // Only the type, shape and strides may be used after this.
  void drop_memory() { storage_.reset(); }

 private:
  struct Storage {
    std::shared_ptr<Context> context;
    Buffer buffer;
    std::shared_ptr<void> keeper;
    bool is_borrowed = false;
    bool is_host = false;
    ~Storage();
  };

  Array(const View& view, std::shared_ptr<Storage> storage) : View(view), storage_(std::move(storage)) {}

  std::shared_ptr<Storage> storage_;
};

}  // namespace graft
