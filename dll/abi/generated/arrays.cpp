// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "graft.h"
#include "routines/arrays.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_array_create(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  return guard("graft_array_create", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& shape_ = read_list(shape, rank, "shape");
    check_place(created, "created");
    auto created_ = routines::array_create(context_, type_, shape_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_type(graft_array array, graft_type* type) {
  return guard("graft_array_type", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    check_place(type, "type");
    auto type_ = routines::array_type(array_);
    write_value(type_, type);
  });
}

graft_status GRAFT_CALL graft_array_shape(graft_array array, graft_int64* shape, graft_int32 capacity, graft_int32* rank) {
  return guard("graft_array_shape", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    check_room(shape, capacity, "shape");
    auto shape_ = routines::array_shape(array_);
    write_list(shape_, shape, capacity, rank);
  });
}

graft_status GRAFT_CALL graft_array_strides(graft_array array, graft_int64* strides, graft_int32 capacity, graft_int32* rank) {
  return guard("graft_array_strides", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    check_room(strides, capacity, "strides");
    auto strides_ = routines::array_strides(array_);
    write_list(strides_, strides, capacity, rank);
  });
}

graft_status GRAFT_CALL graft_array_slice(graft_array array, graft_int32 axis, graft_int64 start, graft_int64 count, graft_int64 step, graft_array* created) {
  return guard("graft_array_slice", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& axis_ = axis;
    auto&& start_ = start;
    auto&& count_ = count;
    auto&& step_ = step;
    check_place(created, "created");
    auto created_ = routines::array_slice(array_, axis_, start_, count_, step_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_select(graft_array array, graft_int32 axis, graft_int64 index, graft_array* created) {
  return guard("graft_array_select", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& axis_ = axis;
    auto&& index_ = index;
    check_place(created, "created");
    auto created_ = routines::array_select(array_, axis_, index_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_permute(graft_array array, const graft_int32* axes, graft_int32 rank, graft_array* created) {
  return guard("graft_array_permute", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& axes_ = read_list(axes, rank, "axes");
    check_place(created, "created");
    auto created_ = routines::array_permute(array_, axes_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_reshape(graft_array array, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  return guard("graft_array_reshape", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& shape_ = read_list(shape, rank, "shape");
    check_place(created, "created");
    auto created_ = routines::array_reshape(array_, shape_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_reinterpret(graft_array array, graft_type type, graft_array* created) {
  return guard("graft_array_reinterpret", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array", Accept::host);
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    check_place(created, "created");
    auto created_ = routines::array_reinterpret(array_, type_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_fill(graft_array array, double value) {
  return guard("graft_array_fill", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array");
    auto&& value_ = value;
    routines::array_fill(array_, value_);
  });
}

graft_status GRAFT_CALL graft_convert(graft_array input, graft_type type, graft_array out, graft_array* created) {
  return guard("graft_convert", [&] {
    Handles handles(Contexts::one);
    auto&& input_ = handles.array(input, "input");
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& out_ = handles.optional_array(out, "out");
    check_result(out, created);
    auto created_ = routines::convert(input_, type_, out_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_array_address(graft_array array, void** address) {
  return guard("graft_array_address", [&] {
    Handles handles(Contexts::one);
    auto&& array_ = handles.array(array, "array");
    check_place(address, "address");
    auto address_ = routines::array_address(array_);
    write_value(address_, address);
  });
}

graft_status GRAFT_CALL graft_array_wrap(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, const graft_int64* strides, graft_int32 stride_count, graft_array* created) {
  return guard("graft_array_wrap", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& address_ = address;
    auto&& type_ = static_cast<Type>(read_choice(type, "type", {{1, "GRAFT_BOOL"}, {2, "GRAFT_U8"}, {3, "GRAFT_I8"}, {4, "GRAFT_U16"}, {5, "GRAFT_I16"}, {6, "GRAFT_U32"}, {7, "GRAFT_I32"}, {8, "GRAFT_U64"}, {9, "GRAFT_I64"}, {10, "GRAFT_F32"}, {11, "GRAFT_F64"}, {12, "GRAFT_C64"}, {13, "GRAFT_C128"}}));
    auto&& shape_ = read_list(shape, rank, "shape");
    auto&& strides_ = read_list(strides, stride_count, "strides");
    check_place(created, "created");
    auto created_ = routines::array_wrap(context_, address_, type_, shape_, strides_);
    write_handle(std::move(created_), created, "array");
  });
}
