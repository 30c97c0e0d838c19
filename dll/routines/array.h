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

  // For views of memory that something else keeps alive.
  static Array unowned(Context& context, bool is_host);

  // The same elements, which a recording takes for another array's.
  Array alias() const;

  // Later memory has a higher serial. The maker is the thread that allocated it, or 0 if none did.
  static u64 take_serial();
  u64 serial() const { return storage_->serial; }
  u32 maker() const { return storage_->maker; }
  bool is_all_of_its_memory() const;

  class Watch;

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
    u64 serial = take_serial();
    u32 maker = 0;
    i64 bytes = 0;
    ~Storage();
  };

  Array(const View& view, std::shared_ptr<Storage> storage) : View(view), storage_(std::move(storage)) {}

  std::shared_ptr<Storage> storage_;
};

// Gives an array back for as long as something else holds its memory.
class Array::Watch {
 public:
  explicit Watch(const Array& array) : view_(array), storage_(array.storage_) {}

  std::optional<Array> lock() const {
    std::shared_ptr<Storage> storage = storage_.lock();
    return storage ? std::optional(Array(view_, std::move(storage))) : std::nullopt;
  }

 private:
  View view_;
  std::weak_ptr<Storage> storage_;
};

}  // namespace graft
