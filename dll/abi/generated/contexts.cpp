// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/devices.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "abi/library.h"
#include "graft.h"
#include "routines/contexts.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_device_count(graft_int32* count) {
  return guard("graft_device_count", [&] {
    check_place(count, "count");
    auto count_ = abi::device_count();
    write_value(count_, count);
  });
}

graft_status GRAFT_CALL graft_device_name(graft_device device, char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard("graft_device_name", [&] {
    auto&& device_ = static_cast<Device>(device);
    check_room(buffer, capacity, "buffer");
    auto buffer_ = abi::device_name(device_);
    write_text(buffer_, buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_device_property(graft_device device, graft_property property, graft_int64* value) {
  return guard("graft_device_property", [&] {
    auto&& device_ = static_cast<Device>(device);
    auto&& property_ = static_cast<Property>(read_choice(property, "property", {{0, "GRAFT_PROPERTY_MEMORY"}, {1, "GRAFT_PROPERTY_PROCESSORS"}, {2, "GRAFT_PROPERTY_COMPUTE_CAPABILITY"}, {3, "GRAFT_PROPERTY_DRIVER_VERSION"}, {4, "GRAFT_PROPERTY_CLOCK_KHZ"}, {5, "GRAFT_PROPERTY_MEMORY_BANDWIDTH"}, {6, "GRAFT_PROPERTY_L2_CACHE"}, {7, "GRAFT_PROPERTY_SHARED_MEMORY"}, {8, "GRAFT_PROPERTY_F64_RATIO"}, {9, "GRAFT_PROPERTY_WATCHDOG"}, {10, "GRAFT_PROPERTY_TCC"}}));
    check_place(value, "value");
    auto value_ = abi::device_property(device_, property_);
    write_value(value_, value);
  });
}

graft_status GRAFT_CALL graft_context_create(graft_device device, graft_context* created) {
  return guard("graft_context_create", [&] {
    auto&& device_ = static_cast<Device>(device);
    check_place(created, "created");
    auto created_ = abi::context_create(device_);
    write_handle(std::move(created_), created, "context");
  });
}

graft_status GRAFT_CALL graft_context_close(graft_context context) {
  return guard("graft_context_close", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    abi::context_close(context_);
  });
}

graft_status GRAFT_CALL graft_context_device(graft_context context, graft_device* device) {
  return guard("graft_context_device", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    check_place(device, "device");
    auto device_ = routines::context_device(context_);
    write_value(device_, device);
  });
}

graft_status GRAFT_CALL graft_context_fallback_reason(graft_context context, char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard("graft_context_fallback_reason", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    check_room(buffer, capacity, "buffer");
    auto buffer_ = routines::context_fallback_reason(context_);
    write_text(buffer_, buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_context_wait(graft_context context) {
  return guard("graft_context_wait", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    routines::context_wait(context_);
  });
}

graft_status GRAFT_CALL graft_context_usage(graft_context context, graft_usage usage, graft_int64* value) {
  return guard("graft_context_usage", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& usage_ = static_cast<Usage>(read_choice(usage, "usage", {{0, "GRAFT_USAGE_BYTES_IN_USE"}, {1, "GRAFT_USAGE_BYTES_CACHED"}, {2, "GRAFT_USAGE_PEAK_BYTES"}, {3, "GRAFT_USAGE_ALLOCATIONS"}, {4, "GRAFT_USAGE_COMPILATIONS"}, {5, "GRAFT_USAGE_LAUNCHES"}, {6, "GRAFT_USAGE_BUDGET"}}));
    check_place(value, "value");
    auto value_ = routines::context_usage(context_, usage_);
    write_value(value_, value);
  });
}

graft_status GRAFT_CALL graft_context_trim(graft_context context) {
  return guard("graft_context_trim", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    routines::context_trim(context_);
  });
}

graft_status GRAFT_CALL graft_context_set_budget(graft_context context, graft_int64 bytes) {
  return guard("graft_context_set_budget", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& bytes_ = bytes;
    routines::context_set_budget(context_, bytes_);
  });
}

graft_status GRAFT_CALL graft_context_set_launch_time(graft_context context, double milliseconds) {
  return guard("graft_context_set_launch_time", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& milliseconds_ = milliseconds;
    routines::context_set_launch_time(context_, milliseconds_);
  });
}

graft_status GRAFT_CALL graft_context_stream(graft_context context, void** stream) {
  return guard("graft_context_stream", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    check_place(stream, "stream");
    auto stream_ = routines::context_stream(context_);
    write_value(stream_, stream);
  });
}
