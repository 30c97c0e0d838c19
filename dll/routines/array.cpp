#include "routines/array.h"

namespace graft {

Array::Array(Context& context, Type type, const Dims& shape) : storage_(std::make_shared<Storage>()) {
  storage_->context = context.shared_from_this();
  storage_->maker = calling_thread();
  storage_->bytes = checked_bytes(type, shape);
  storage_->buffer = context.allocate(storage_->bytes);
  View::operator=(packed(type, storage_->buffer.data(), shape));
}

Array Array::borrowed(Context& context, const View& view, std::shared_ptr<void> keeper, bool is_host) {
  auto storage = std::make_shared<Storage>();
  storage->context = context.shared_from_this();
  storage->keeper = std::move(keeper);
  storage->is_borrowed = true;
  storage->is_host = is_host;
  return {view, std::move(storage)};
}

Array Array::unowned(Context& context, bool is_host) {
  auto storage = std::make_shared<Storage>();
  storage->context = context.shared_from_this();
  storage->is_host = is_host;
  return {View(), std::move(storage)};
}

Array Array::alias() const {
  const Array other = unowned(context(), is_host());
  other.storage_->keeper = storage_;
  return other.with(*this);
}

u64 Array::take_serial() {
  static std::atomic<u64> serials;
  return ++serials;
}

bool Array::is_all_of_its_memory() const {
  return is_packed() && data == storage_->buffer.data() && bytes() == storage_->bytes;
}

Array::Storage::~Storage() {
  try {
    if (is_borrowed && context->is_gpu()) context->wait();  // On the CPU, calls hold all that they use.
  } catch (const std::exception&) {                         // A lost device is no longer using the memory.
  }
}

}  // namespace graft
