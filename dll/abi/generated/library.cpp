// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "abi/library.h"
#include "graft.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_version(graft_int32* major, graft_int32* minor, graft_int32* patch) {
  return guard("graft_version", [&] {
    auto [major_, minor_, patch_] = abi::version();
    write_value(major_, major);
    write_value(minor_, minor);
    write_value(patch_, patch);
  });
}

graft_status GRAFT_CALL graft_last_error(char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard(nullptr, [&] {
    check_room(buffer, capacity, "buffer");
    auto buffer_ = abi::last_error();
    write_text(buffer_, buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_release(void* handle) {
  return guard("graft_release", [&] {
    auto&& handle_ = handle;
    abi::release(handle_);
  });
}

graft_status GRAFT_CALL graft_shutdown(void) {
  return guard("graft_shutdown", [&] {
    abi::shutdown();
  });
}
