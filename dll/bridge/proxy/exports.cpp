// The proxy's hand-written exports: those marked own_proxy in the API description.
#include "abi/arguments.h"
#include "abi/guard.h"
#include "bridge/proxy/host_arrays.h"
#include "bridge/proxy/transfers.h"
#include "core/error.h"

using namespace graft;
using namespace graft::abi;
using namespace graft::bridge;

namespace {

// What was lost with a helper is already free.
void free_in_helper(Command command, const void* handle) {
  try {
    Call call(command);
    call.put_handle(handle);
    call.run();
  } catch (const Error& error) {
    if (error.status() != Status::device_lost) throw;
  }
}

}  // namespace

graft_status GRAFT_CALL graft_version(graft_int32* major, graft_int32* minor, graft_int32* patch) {
  return guard("graft_version", [&] {
    write_value(GRAFT_VERSION_MAJOR, major);
    write_value(GRAFT_VERSION_MINOR, minor);
    write_value(GRAFT_VERSION_PATCH, patch);
  });
}

graft_status GRAFT_CALL graft_last_error(char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard(nullptr, [&] {
    check_room(buffer, capacity, "buffer");
    write_text(last_error(), buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_release(void* handle) {
  const auto release = [&] {
    if (handle) free_in_helper(Command::graft_release, handle);
    forget_handle(handle);
  };
  return guard("graft_release", release, Status::ok);
}

graft_status GRAFT_CALL graft_context_close(graft_context context) {
  const auto close = [&] {
    free_in_helper(Command::graft_context_close, context);
    forget_stale_handles();
  };
  return guard("graft_context_close", close, Status::ok);
}

graft_status GRAFT_CALL graft_shutdown() {
  const auto shut_down = [] {
    stop_helper();
    forget_stale_handles();
  };
  return guard("graft_shutdown", shut_down, Status::ok);
}

graft_status GRAFT_CALL graft_array_upload(graft_array array, const void* data, graft_int64 byte_count,
                                           const graft_int64* strides, graft_int32 stride_count) {
  return guard("graft_array_upload", [&] {
    transfer(array, read_bytes(data, byte_count, "data"), read_list(strides, stride_count, "strides"), Direction::up);
  });
}

graft_status GRAFT_CALL graft_array_download(graft_array array, void* data, graft_int64 byte_count,
                                             const graft_int64* strides, graft_int32 stride_count) {
  return guard("graft_array_download", [&] {
    transfer(array, read_bytes(data, byte_count, "data"), read_list(strides, stride_count, "strides"), Direction::down);
  });
}

graft_status GRAFT_CALL graft_array_create_host(graft_context context, graft_type type, const graft_int64* shape,
                                                graft_int32 rank, graft_array* created) {
  return guard("graft_array_create_host", [&] {
    if (std::ranges::count(all_types, static_cast<Type>(type)) == 0)
      fail(Status::argument, "type is {}, but must be one of GRAFT_BOOL (1) and the other element types", type);
    check_place(created, "created");
    write_value(create_host_array(context, static_cast<Type>(type), Dims(read_list(shape, rank, "shape"))), created);
  });
}

graft_status GRAFT_CALL graft_array_map(graft_array array, void** address) {
  return guard("graft_array_map", [&] {
    check_place(address, "address");
    *address = map_host_array(array);
  });
}
