// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "graft.h"
#include "routines/user_kernel.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_module_load(graft_context context, const void* image, graft_int64 byte_count, graft_module* created) {
  return guard("graft_module_load", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& image_ = read_bytes(image, byte_count, "image");
    check_place(created, "created");
    auto created_ = routines::module_load(context_, image_);
    write_handle(std::move(created_), created, "module");
  });
}

graft_status GRAFT_CALL graft_kernel_create(graft_module module, const char* name, graft_kernel* created) {
  return guard("graft_kernel_create", [&] {
    Handles handles(Contexts::one);
    auto&& module_ = handles.object<routines::UserModule>(module, "module", "module");
    auto&& name_ = read_string(name, "name");
    check_place(created, "created");
    auto created_ = routines::kernel_create(module_, name_);
    write_handle(std::move(created_), created, "kernel");
  });
}

graft_status GRAFT_CALL graft_kernel_set_array(graft_kernel kernel, graft_int32 index, graft_array array) {
  return guard("graft_kernel_set_array", [&] {
    Handles handles(Contexts::one);
    auto&& kernel_ = handles.object<routines::UserKernel>(kernel, "kernel", "kernel");
    auto&& index_ = index;
    auto&& array_ = handles.optional_array(array, "array");
    kernel_.set_array(index_, array_);
  });
}

graft_status GRAFT_CALL graft_kernel_set_integer(graft_kernel kernel, graft_int32 index, graft_type type, graft_int64 value) {
  return guard("graft_kernel_set_integer", [&] {
    Handles handles(Contexts::one);
    auto&& kernel_ = handles.object<routines::UserKernel>(kernel, "kernel", "kernel");
    auto&& index_ = index;
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& value_ = value;
    kernel_.set_integer(index_, type_, value_);
  });
}

graft_status GRAFT_CALL graft_kernel_set_number(graft_kernel kernel, graft_int32 index, graft_type type, double value) {
  return guard("graft_kernel_set_number", [&] {
    Handles handles(Contexts::one);
    auto&& kernel_ = handles.object<routines::UserKernel>(kernel, "kernel", "kernel");
    auto&& index_ = index;
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& value_ = value;
    kernel_.set_number(index_, type_, value_);
  });
}

graft_status GRAFT_CALL graft_kernel_set_bytes(graft_kernel kernel, graft_int32 index, const void* value, graft_int64 byte_count) {
  return guard("graft_kernel_set_bytes", [&] {
    Handles handles(Contexts::one);
    auto&& kernel_ = handles.object<routines::UserKernel>(kernel, "kernel", "kernel");
    auto&& index_ = index;
    auto&& value_ = read_bytes(value, byte_count, "value");
    kernel_.set_bytes(index_, value_);
  });
}

graft_status GRAFT_CALL graft_kernel_launch(graft_kernel kernel, const graft_int64* grid, graft_int32 grid_rank, const graft_int64* block, graft_int32 block_rank, graft_int64 shared_bytes) {
  return guard("graft_kernel_launch", [&] {
    Handles handles(Contexts::one);
    auto&& kernel_ = handles.object<routines::UserKernel>(kernel, "kernel", "kernel");
    auto&& grid_ = read_list(grid, grid_rank, "grid");
    auto&& block_ = read_list(block, block_rank, "block");
    auto&& shared_bytes_ = shared_bytes;
    kernel_.launch(grid_, block_, shared_bytes_);
  });
}
