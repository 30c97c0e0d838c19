// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "graft.h"
#include "routines/transfers.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_array_upload(graft_array array, const void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count) {
  return guard("graft_array_upload", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& data_ = read_bytes(data, byte_count, "data");
    auto&& strides_ = read_list(strides, stride_count, "strides");
    routines::array_upload(array_, data_, strides_);
  });
}

graft_status GRAFT_CALL graft_array_download(graft_array array, void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count) {
  return guard("graft_array_download", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& data_ = read_bytes(data, byte_count, "data");
    auto&& strides_ = read_list(strides, stride_count, "strides");
    routines::array_download(array_, data_, strides_);
  });
}

graft_status GRAFT_CALL graft_copy(graft_array source, graft_array destination) {
  return guard("graft_copy", [&] {
    Handles handles(Contexts::any);
    auto&& source_ = handles.array(source, "source", Accept::host);
    auto&& destination_ = handles.array(destination, "destination", Accept::host);
    routines::copy(source_, destination_);
  });
}

graft_status GRAFT_CALL graft_array_create_host(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  return guard("graft_array_create_host", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& shape_ = read_list(shape, rank, "shape");
    check_place(created, "created");
    auto created_ = routines::array_create_host(context_, type_, shape_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_wrap_host(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  return guard("graft_array_wrap_host", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& address_ = address;
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& shape_ = read_list(shape, rank, "shape");
    check_place(created, "created");
    auto created_ = routines::array_wrap_host(context_, address_, type_, shape_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_map(graft_array array, void** address) {
  return guard("graft_array_map", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    check_place(address, "address");
    auto address_ = routines::array_map(array_);
    write_value(address_, address);
  });
}

graft_status GRAFT_CALL graft_fence_create(graft_context context, graft_fence* created) {
  return guard("graft_fence_create", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    check_place(created, "created");
    auto created_ = routines::fence_create(context_);
    write_handle(std::move(created_), created, "fence");
  });
}

graft_status GRAFT_CALL graft_fence_poll(graft_fence fence, graft_int32* passed) {
  return guard("graft_fence_poll", [&] {
    Handles handles(Contexts::one);
    auto&& fence_ = handles.object<Fence>(fence, "fence", "fence");
    check_place(passed, "passed");
    auto passed_ = routines::fence_poll(fence_);
    write_value(passed_, passed);
  });
}

graft_status GRAFT_CALL graft_fence_wait(graft_fence fence, double milliseconds, graft_int32* passed) {
  return guard("graft_fence_wait", [&] {
    Handles handles(Contexts::one);
    auto&& fence_ = handles.object<Fence>(fence, "fence", "fence");
    auto&& milliseconds_ = milliseconds;
    auto passed_ = routines::fence_wait(fence_, milliseconds_);
    write_value(passed_, passed);
  });
}

graft_status GRAFT_CALL graft_fence_elapsed(graft_fence start, graft_fence end, double* milliseconds) {
  return guard("graft_fence_elapsed", [&] {
    Handles handles(Contexts::one);
    auto&& start_ = handles.object<Fence>(start, "start", "fence");
    auto&& end_ = handles.object<Fence>(end, "end", "fence");
    check_place(milliseconds, "milliseconds");
    auto milliseconds_ = routines::fence_elapsed(start_, end_);
    write_value(milliseconds_, milliseconds);
  });
}
