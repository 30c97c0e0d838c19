// Turns the handles of one call into objects, and its results into handles.
#pragma once

#include <vector>

#include "abi/handle_table.h"
#include "graft.h"
#include "routines/pipelines/call.h"

namespace graft::abi {

enum class Contexts { one, any };
enum class Accept { device, host };

// Keeps the objects alive to the end of the call, whatever other threads release.
class Handles {
 public:
  explicit Handles(Contexts contexts) : contexts_(contexts) { held_.reserve(4); }

  template <class T>
  T& object(const void* handle, const char* name, const char* kind) {
    return *static_cast<T*>(hold(handle, name, kind));
  }

  const Array& array(graft_array handle, const char* name, Accept accept = Accept::device);
  const Array* optional_array(graft_array handle, const char* name) { return handle ? &array(handle, name) : nullptr; }
  std::vector<Array> arrays(const graft_array* handles, const char* name, i32 count);

  // That of the first handle; null if there was none.
  Context* context() const { return held_.empty() ? nullptr : held_.front().context; }

  // A share in one of the objects, for a recording.
  template <class T>
  std::shared_ptr<T> share(T& object) const {
    return {std::ranges::find(held_, &object, [](const Entry& it) { return it.object.get(); })->object, &object};
  }

 private:
  void* hold(const void* handle, const char* name, const char* kind);

  Contexts contexts_;
  const char* first_name_ = nullptr;
  std::vector<Entry> held_;
};

inline Context* context_of(Context& context) { return &context; }

template <class T>
Context* context_of(const T& object) {
  return &object.context();
}

template <class T, class Handle>
void write_handle(std::shared_ptr<T> object, Handle* place, const char* kind) {
  Context* context = context_of(*object);
  if (place) *place = static_cast<Handle>(insert_handle({std::move(object), kind, context}));
}

inline void write_handle(Array array, graft_array* place, const char* kind) {
  if (place) write_handle(std::make_shared<Array>(std::move(array)), place, kind);
}

}  // namespace graft::abi
