#include "abi/handles.h"

#include "abi/arguments.h"
#include "core/error.h"

namespace graft::abi {

void* Handles::hold(const void* handle, const char* name, const char* kind) {
  const Entry& entry = held_.emplace_back(find_handle(handle, kind, name));
  if (!first_name_) first_name_ = name;
  if (contexts_ == Contexts::one && entry.context != held_.front().context) {
    fail(Status::handle, "{} belongs to another context than {}: graft_copy moves arrays between contexts", name,
         first_name_);
  }
  return entry.object.get();
}

const Array& Handles::array(graft_array handle, const char* name, Accept accept) {
  const Array& found = object<Array>(handle, name, "array");
  if (found.is_host() && accept != Accept::host) {
    fail(Status::argument, "{} is a host array, which serves only transfers: use graft_copy and an ordinary array",
         name);
  }
  return found;
}

std::vector<Array> Handles::arrays(const graft_array* handles, const char* name, i32 count) {
  const auto list = read_list(handles, count, name);
  std::vector<Array> found;
  found.reserve(std::min(count, 64));
  for (graft_array handle : list) found.push_back(array(handle, name));
  return found;
}

}  // namespace graft::abi
