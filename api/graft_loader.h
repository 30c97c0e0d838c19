/* Graft with no import library: call graft_load once, before other threads use Graft, and then the functions of
 * graft.h from any source file that includes this one. MIT licence.
 * Generated from api/*.toml by `python -m api.generator`. Do not edit.
 *
 * Before a successful graft_load they return GRAFT_ERROR_NOT_LOADED; one that an older library lacks returns
 * GRAFT_ERROR_UNSUPPORTED. */
/* clang-format off */
#ifndef GRAFT_LOADER_H
#define GRAFT_LOADER_H

#include <stddef.h>
#include <string.h>

#include "graft.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*graft_loader_entry)(void);

#ifdef _WIN32
#define GRAFT_LOADER_SHARED __declspec(selectany)
typedef wchar_t graft_path_char;
#ifndef _WINDOWS_ /* The same declarations as in windows.h, which may come later or never. */
struct HINSTANCE__;
#ifdef _WIN64
typedef graft_int64 (__stdcall* graft_loader_export)();
#else
typedef int (__stdcall* graft_loader_export)();
#endif
__declspec(dllimport) struct HINSTANCE__* __stdcall LoadLibraryW(const wchar_t*);
__declspec(dllimport) graft_loader_export __stdcall GetProcAddress(struct HINSTANCE__*, const char*);
__declspec(dllimport) unsigned long __stdcall GetLastError(void);
#endif
#else
#define GRAFT_LOADER_SHARED __attribute__((weak))
typedef char graft_path_char;
#endif

/* One copy serves all of a program's source files. The size is in the name, so that versions cannot mix. */
#define GRAFT_LOADER_TABLE graft_loader_table_58
GRAFT_LOADER_SHARED graft_loader_entry GRAFT_LOADER_TABLE[58] = {0};
GRAFT_LOADER_SHARED char graft_loader_failure[512] = "Graft is not loaded: call graft_load first";

static __inline graft_status graft_loader_fail(const char* cause) {
  const char* from = "graft_load: ";
  size_t at = 0;
  while (*from) graft_loader_failure[at++] = *from++;
  while (*cause && at + 1 < sizeof graft_loader_failure) graft_loader_failure[at++] = *cause++;
  graft_loader_failure[at] = 0;
  return GRAFT_ERROR_NOT_LOADED;
}

static __inline graft_status graft_loader_missing(void) {
  return GRAFT_LOADER_TABLE[0] ? GRAFT_ERROR_UNSUPPORTED : GRAFT_ERROR_NOT_LOADED;
}

static __inline graft_status graft_loader_message(char* buffer, graft_int32 capacity, graft_int32* length) {
  const graft_int32 whole = (graft_int32)strlen(graft_loader_failure);
  const graft_int32 kept = whole < capacity ? whole : capacity - 1;
  if (capacity < 0 || (capacity > 0 && !buffer)) return GRAFT_ERROR_ARGUMENT;
  if (length) *length = whole;
  if (capacity == 0) return GRAFT_OK;
  memcpy(buffer, graft_loader_failure, (size_t)kept);
  buffer[kept] = 0;
  return kept == whole ? GRAFT_OK : GRAFT_ERROR_BUFFER;
}

static __inline graft_loader_entry graft_loader_find(void* library, const char* name) {
#ifdef _WIN32
  return (graft_loader_entry)GetProcAddress((struct HINSTANCE__*)library, name);
#else
  void* const address = dlsym(library, name);
  graft_loader_entry entry;
  memcpy(&entry, &address, sizeof entry);
  return entry;
#endif
}

/* Loads the library from a path, which is wide on Windows. On failure graft_last_error gives the cause. */
static __inline graft_status graft_load(const graft_path_char* path) {
  static const char* const names[58] = {
    "graft_version",
    "graft_last_error",
    "graft_release",
    "graft_shutdown",
    "graft_device_count",
    "graft_device_name",
    "graft_device_property",
    "graft_context_create",
    "graft_context_close",
    "graft_context_device",
    "graft_context_fallback_reason",
    "graft_context_wait",
    "graft_context_usage",
    "graft_context_trim",
    "graft_context_set_budget",
    "graft_context_set_launch_time",
    "graft_context_stream",
    "graft_array_create",
    "graft_array_type",
    "graft_array_shape",
    "graft_array_strides",
    "graft_array_slice",
    "graft_array_select",
    "graft_array_permute",
    "graft_array_reshape",
    "graft_array_reinterpret",
    "graft_array_fill",
    "graft_convert",
    "graft_array_address",
    "graft_array_wrap",
    "graft_array_upload",
    "graft_array_download",
    "graft_copy",
    "graft_array_create_host",
    "graft_array_wrap_host",
    "graft_array_map",
    "graft_fence_create",
    "graft_fence_poll",
    "graft_fence_wait",
    "graft_fence_elapsed",
    "graft_formula_create",
    "graft_formula_inputs",
    "graft_formula_outputs",
    "graft_formula_set_array",
    "graft_formula_set_integer",
    "graft_formula_set_number",
    "graft_formula_set_complex",
    "graft_formula_prepare",
    "graft_formula_run",
    "graft_formula_get_array",
    "graft_formula_apply",
    "graft_module_load",
    "graft_kernel_create",
    "graft_kernel_set_array",
    "graft_kernel_set_integer",
    "graft_kernel_set_number",
    "graft_kernel_set_bytes",
    "graft_kernel_launch"
  };
  void* library;
  int slot;
  if (!path) return graft_loader_fail("path is null");
#ifdef _WIN32
  library = LoadLibraryW(path);
  if (!library && GetLastError() == 193) {
    return graft_loader_fail(sizeof(void*) == 4 ? "this program is 32-bit and the file is not: use win-x86\\graft.dll"
                                                : "this program is 64-bit and the file is not: use win-x64\\graft.dll");
  }
  if (!library) return graft_loader_fail("the DLL was not found or cannot be read: check its path");
#else
  library = dlopen(path, RTLD_NOW);
  if (!library) return graft_loader_fail(dlerror());
#endif
  if (!graft_loader_find(library, names[0])) return graft_loader_fail("the file is a library, but not Graft");
  for (slot = 0; slot < 58; ++slot) GRAFT_LOADER_TABLE[slot] = graft_loader_find(library, names[slot]);
  return GRAFT_OK;
}

#define graft_version graft_loaded_version
static __inline graft_status GRAFT_CALL graft_version(graft_int32* major, graft_int32* minor, graft_int32* patch) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_int32* major, graft_int32* minor, graft_int32* patch);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[0];
  return graft_target ? graft_target(major, minor, patch) : graft_loader_missing();
}

#define graft_last_error graft_loaded_last_error
static __inline graft_status GRAFT_CALL graft_last_error(char* buffer, graft_int32 capacity, graft_int32* length) {
  typedef graft_status(GRAFT_CALL* graft_call)(char* buffer, graft_int32 capacity, graft_int32* length);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[1];
  return graft_target ? graft_target(buffer, capacity, length) : graft_loader_message(buffer, capacity, length);
}

#define graft_release graft_loaded_release
static __inline graft_status GRAFT_CALL graft_release(void* handle) {
  typedef graft_status(GRAFT_CALL* graft_call)(void* handle);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[2];
  return graft_target ? graft_target(handle) : graft_loader_missing();
}

#define graft_shutdown graft_loaded_shutdown
static __inline graft_status GRAFT_CALL graft_shutdown(void) {
  typedef graft_status(GRAFT_CALL* graft_call)(void);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[3];
  return graft_target ? graft_target() : graft_loader_missing();
}

#define graft_device_count graft_loaded_device_count
static __inline graft_status GRAFT_CALL graft_device_count(graft_int32* count) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_int32* count);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[4];
  return graft_target ? graft_target(count) : graft_loader_missing();
}

#define graft_device_name graft_loaded_device_name
static __inline graft_status GRAFT_CALL graft_device_name(graft_device device, char* buffer, graft_int32 capacity, graft_int32* length) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_device device, char* buffer, graft_int32 capacity, graft_int32* length);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[5];
  return graft_target ? graft_target(device, buffer, capacity, length) : graft_loader_missing();
}

#define graft_device_property graft_loaded_device_property
static __inline graft_status GRAFT_CALL graft_device_property(graft_device device, graft_property property, graft_int64* value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_device device, graft_property property, graft_int64* value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[6];
  return graft_target ? graft_target(device, property, value) : graft_loader_missing();
}

#define graft_context_create graft_loaded_context_create
static __inline graft_status GRAFT_CALL graft_context_create(graft_device device, graft_context* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_device device, graft_context* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[7];
  return graft_target ? graft_target(device, created) : graft_loader_missing();
}

#define graft_context_close graft_loaded_context_close
static __inline graft_status GRAFT_CALL graft_context_close(graft_context context) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[8];
  return graft_target ? graft_target(context) : graft_loader_missing();
}

#define graft_context_device graft_loaded_context_device
static __inline graft_status GRAFT_CALL graft_context_device(graft_context context, graft_device* device) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_device* device);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[9];
  return graft_target ? graft_target(context, device) : graft_loader_missing();
}

#define graft_context_fallback_reason graft_loaded_context_fallback_reason
static __inline graft_status GRAFT_CALL graft_context_fallback_reason(graft_context context, char* buffer, graft_int32 capacity, graft_int32* length) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, char* buffer, graft_int32 capacity, graft_int32* length);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[10];
  return graft_target ? graft_target(context, buffer, capacity, length) : graft_loader_missing();
}

#define graft_context_wait graft_loaded_context_wait
static __inline graft_status GRAFT_CALL graft_context_wait(graft_context context) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[11];
  return graft_target ? graft_target(context) : graft_loader_missing();
}

#define graft_context_usage graft_loaded_context_usage
static __inline graft_status GRAFT_CALL graft_context_usage(graft_context context, graft_usage usage, graft_int64* value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_usage usage, graft_int64* value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[12];
  return graft_target ? graft_target(context, usage, value) : graft_loader_missing();
}

#define graft_context_trim graft_loaded_context_trim
static __inline graft_status GRAFT_CALL graft_context_trim(graft_context context) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[13];
  return graft_target ? graft_target(context) : graft_loader_missing();
}

#define graft_context_set_budget graft_loaded_context_set_budget
static __inline graft_status GRAFT_CALL graft_context_set_budget(graft_context context, graft_int64 bytes) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_int64 bytes);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[14];
  return graft_target ? graft_target(context, bytes) : graft_loader_missing();
}

#define graft_context_set_launch_time graft_loaded_context_set_launch_time
static __inline graft_status GRAFT_CALL graft_context_set_launch_time(graft_context context, double milliseconds) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, double milliseconds);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[15];
  return graft_target ? graft_target(context, milliseconds) : graft_loader_missing();
}

#define graft_context_stream graft_loaded_context_stream
static __inline graft_status GRAFT_CALL graft_context_stream(graft_context context, void** stream) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, void** stream);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[16];
  return graft_target ? graft_target(context, stream) : graft_loader_missing();
}

#define graft_array_create graft_loaded_array_create
static __inline graft_status GRAFT_CALL graft_array_create(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[17];
  return graft_target ? graft_target(context, type, shape, rank, created) : graft_loader_missing();
}

#define graft_array_type graft_loaded_array_type
static __inline graft_status GRAFT_CALL graft_array_type(graft_array array, graft_type* type) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_type* type);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[18];
  return graft_target ? graft_target(array, type) : graft_loader_missing();
}

#define graft_array_shape graft_loaded_array_shape
static __inline graft_status GRAFT_CALL graft_array_shape(graft_array array, graft_int64* shape, graft_int32 capacity, graft_int32* rank) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_int64* shape, graft_int32 capacity, graft_int32* rank);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[19];
  return graft_target ? graft_target(array, shape, capacity, rank) : graft_loader_missing();
}

#define graft_array_strides graft_loaded_array_strides
static __inline graft_status GRAFT_CALL graft_array_strides(graft_array array, graft_int64* strides, graft_int32 capacity, graft_int32* rank) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_int64* strides, graft_int32 capacity, graft_int32* rank);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[20];
  return graft_target ? graft_target(array, strides, capacity, rank) : graft_loader_missing();
}

#define graft_array_slice graft_loaded_array_slice
static __inline graft_status GRAFT_CALL graft_array_slice(graft_array array, graft_int32 axis, graft_int64 start, graft_int64 count, graft_int64 step, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_int32 axis, graft_int64 start, graft_int64 count, graft_int64 step, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[21];
  return graft_target ? graft_target(array, axis, start, count, step, created) : graft_loader_missing();
}

#define graft_array_select graft_loaded_array_select
static __inline graft_status GRAFT_CALL graft_array_select(graft_array array, graft_int32 axis, graft_int64 index, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_int32 axis, graft_int64 index, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[22];
  return graft_target ? graft_target(array, axis, index, created) : graft_loader_missing();
}

#define graft_array_permute graft_loaded_array_permute
static __inline graft_status GRAFT_CALL graft_array_permute(graft_array array, const graft_int32* axes, graft_int32 rank, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, const graft_int32* axes, graft_int32 rank, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[23];
  return graft_target ? graft_target(array, axes, rank, created) : graft_loader_missing();
}

#define graft_array_reshape graft_loaded_array_reshape
static __inline graft_status GRAFT_CALL graft_array_reshape(graft_array array, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, const graft_int64* shape, graft_int32 rank, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[24];
  return graft_target ? graft_target(array, shape, rank, created) : graft_loader_missing();
}

#define graft_array_reinterpret graft_loaded_array_reinterpret
static __inline graft_status GRAFT_CALL graft_array_reinterpret(graft_array array, graft_type type, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, graft_type type, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[25];
  return graft_target ? graft_target(array, type, created) : graft_loader_missing();
}

#define graft_array_fill graft_loaded_array_fill
static __inline graft_status GRAFT_CALL graft_array_fill(graft_array array, double value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, double value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[26];
  return graft_target ? graft_target(array, value) : graft_loader_missing();
}

#define graft_convert graft_loaded_convert
static __inline graft_status GRAFT_CALL graft_convert(graft_array input, graft_type type, graft_array out, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array input, graft_type type, graft_array out, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[27];
  return graft_target ? graft_target(input, type, out, created) : graft_loader_missing();
}

#define graft_array_address graft_loaded_array_address
static __inline graft_status GRAFT_CALL graft_array_address(graft_array array, void** address) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, void** address);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[28];
  return graft_target ? graft_target(array, address) : graft_loader_missing();
}

#define graft_array_wrap graft_loaded_array_wrap
static __inline graft_status GRAFT_CALL graft_array_wrap(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, const graft_int64* strides, graft_int32 stride_count, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, const graft_int64* strides, graft_int32 stride_count, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[29];
  return graft_target ? graft_target(context, address, type, shape, rank, strides, stride_count, created) : graft_loader_missing();
}

#define graft_array_upload graft_loaded_array_upload
static __inline graft_status GRAFT_CALL graft_array_upload(graft_array array, const void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, const void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[30];
  return graft_target ? graft_target(array, data, byte_count, strides, stride_count) : graft_loader_missing();
}

#define graft_array_download graft_loaded_array_download
static __inline graft_status GRAFT_CALL graft_array_download(graft_array array, void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, void* data, graft_int64 byte_count, const graft_int64* strides, graft_int32 stride_count);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[31];
  return graft_target ? graft_target(array, data, byte_count, strides, stride_count) : graft_loader_missing();
}

#define graft_copy graft_loaded_copy
static __inline graft_status GRAFT_CALL graft_copy(graft_array source, graft_array destination) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array source, graft_array destination);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[32];
  return graft_target ? graft_target(source, destination) : graft_loader_missing();
}

#define graft_array_create_host graft_loaded_array_create_host
static __inline graft_status GRAFT_CALL graft_array_create_host(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[33];
  return graft_target ? graft_target(context, type, shape, rank, created) : graft_loader_missing();
}

#define graft_array_wrap_host graft_loaded_array_wrap_host
static __inline graft_status GRAFT_CALL graft_array_wrap_host(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, void* address, graft_type type, const graft_int64* shape, graft_int32 rank, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[34];
  return graft_target ? graft_target(context, address, type, shape, rank, created) : graft_loader_missing();
}

#define graft_array_map graft_loaded_array_map
static __inline graft_status GRAFT_CALL graft_array_map(graft_array array, void** address) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_array array, void** address);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[35];
  return graft_target ? graft_target(array, address) : graft_loader_missing();
}

#define graft_fence_create graft_loaded_fence_create
static __inline graft_status GRAFT_CALL graft_fence_create(graft_context context, graft_fence* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, graft_fence* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[36];
  return graft_target ? graft_target(context, created) : graft_loader_missing();
}

#define graft_fence_poll graft_loaded_fence_poll
static __inline graft_status GRAFT_CALL graft_fence_poll(graft_fence fence, graft_int32* passed) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_fence fence, graft_int32* passed);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[37];
  return graft_target ? graft_target(fence, passed) : graft_loader_missing();
}

#define graft_fence_wait graft_loaded_fence_wait
static __inline graft_status GRAFT_CALL graft_fence_wait(graft_fence fence, double milliseconds, graft_int32* passed) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_fence fence, double milliseconds, graft_int32* passed);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[38];
  return graft_target ? graft_target(fence, milliseconds, passed) : graft_loader_missing();
}

#define graft_fence_elapsed graft_loaded_fence_elapsed
static __inline graft_status GRAFT_CALL graft_fence_elapsed(graft_fence start, graft_fence end, double* milliseconds) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_fence start, graft_fence end, double* milliseconds);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[39];
  return graft_target ? graft_target(start, end, milliseconds) : graft_loader_missing();
}

#define graft_formula_create graft_loaded_formula_create
static __inline graft_status GRAFT_CALL graft_formula_create(graft_context context, const char* text, graft_formula* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, const char* text, graft_formula* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[40];
  return graft_target ? graft_target(context, text, created) : graft_loader_missing();
}

#define graft_formula_inputs graft_loaded_formula_inputs
static __inline graft_status GRAFT_CALL graft_formula_inputs(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[41];
  return graft_target ? graft_target(formula, buffer, capacity, length) : graft_loader_missing();
}

#define graft_formula_outputs graft_loaded_formula_outputs
static __inline graft_status GRAFT_CALL graft_formula_outputs(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[42];
  return graft_target ? graft_target(formula, buffer, capacity, length) : graft_loader_missing();
}

#define graft_formula_set_array graft_loaded_formula_set_array
static __inline graft_status GRAFT_CALL graft_formula_set_array(graft_formula formula, const char* name, graft_array array) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const char* name, graft_array array);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[43];
  return graft_target ? graft_target(formula, name, array) : graft_loader_missing();
}

#define graft_formula_set_integer graft_loaded_formula_set_integer
static __inline graft_status GRAFT_CALL graft_formula_set_integer(graft_formula formula, const char* name, graft_int64 value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const char* name, graft_int64 value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[44];
  return graft_target ? graft_target(formula, name, value) : graft_loader_missing();
}

#define graft_formula_set_number graft_loaded_formula_set_number
static __inline graft_status GRAFT_CALL graft_formula_set_number(graft_formula formula, const char* name, double value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const char* name, double value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[45];
  return graft_target ? graft_target(formula, name, value) : graft_loader_missing();
}

#define graft_formula_set_complex graft_loaded_formula_set_complex
static __inline graft_status GRAFT_CALL graft_formula_set_complex(graft_formula formula, const char* name, double real, double imaginary) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const char* name, double real, double imaginary);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[46];
  return graft_target ? graft_target(formula, name, real, imaginary) : graft_loader_missing();
}

#define graft_formula_prepare graft_loaded_formula_prepare
static __inline graft_status GRAFT_CALL graft_formula_prepare(graft_formula formula) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[47];
  return graft_target ? graft_target(formula) : graft_loader_missing();
}

#define graft_formula_run graft_loaded_formula_run
static __inline graft_status GRAFT_CALL graft_formula_run(graft_formula formula) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[48];
  return graft_target ? graft_target(formula) : graft_loader_missing();
}

#define graft_formula_get_array graft_loaded_formula_get_array
static __inline graft_status GRAFT_CALL graft_formula_get_array(graft_formula formula, const char* name, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const char* name, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[49];
  return graft_target ? graft_target(formula, name, created) : graft_loader_missing();
}

#define graft_formula_apply graft_loaded_formula_apply
static __inline graft_status GRAFT_CALL graft_formula_apply(graft_formula formula, const graft_array* inputs, graft_int32 input_count, graft_array out, graft_array* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_formula formula, const graft_array* inputs, graft_int32 input_count, graft_array out, graft_array* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[50];
  return graft_target ? graft_target(formula, inputs, input_count, out, created) : graft_loader_missing();
}

#define graft_module_load graft_loaded_module_load
static __inline graft_status GRAFT_CALL graft_module_load(graft_context context, const void* image, graft_int64 byte_count, graft_module* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_context context, const void* image, graft_int64 byte_count, graft_module* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[51];
  return graft_target ? graft_target(context, image, byte_count, created) : graft_loader_missing();
}

#define graft_kernel_create graft_loaded_kernel_create
static __inline graft_status GRAFT_CALL graft_kernel_create(graft_module module, const char* name, graft_kernel* created) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_module module, const char* name, graft_kernel* created);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[52];
  return graft_target ? graft_target(module, name, created) : graft_loader_missing();
}

#define graft_kernel_set_array graft_loaded_kernel_set_array
static __inline graft_status GRAFT_CALL graft_kernel_set_array(graft_kernel kernel, graft_int32 index, graft_array array) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_kernel kernel, graft_int32 index, graft_array array);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[53];
  return graft_target ? graft_target(kernel, index, array) : graft_loader_missing();
}

#define graft_kernel_set_integer graft_loaded_kernel_set_integer
static __inline graft_status GRAFT_CALL graft_kernel_set_integer(graft_kernel kernel, graft_int32 index, graft_type type, graft_int64 value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_kernel kernel, graft_int32 index, graft_type type, graft_int64 value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[54];
  return graft_target ? graft_target(kernel, index, type, value) : graft_loader_missing();
}

#define graft_kernel_set_number graft_loaded_kernel_set_number
static __inline graft_status GRAFT_CALL graft_kernel_set_number(graft_kernel kernel, graft_int32 index, graft_type type, double value) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_kernel kernel, graft_int32 index, graft_type type, double value);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[55];
  return graft_target ? graft_target(kernel, index, type, value) : graft_loader_missing();
}

#define graft_kernel_set_bytes graft_loaded_kernel_set_bytes
static __inline graft_status GRAFT_CALL graft_kernel_set_bytes(graft_kernel kernel, graft_int32 index, const void* value, graft_int64 byte_count) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_kernel kernel, graft_int32 index, const void* value, graft_int64 byte_count);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[56];
  return graft_target ? graft_target(kernel, index, value, byte_count) : graft_loader_missing();
}

#define graft_kernel_launch graft_loaded_kernel_launch
static __inline graft_status GRAFT_CALL graft_kernel_launch(graft_kernel kernel, const graft_int64* grid, graft_int32 grid_rank, const graft_int64* block, graft_int32 block_rank, graft_int64 shared_bytes) {
  typedef graft_status(GRAFT_CALL* graft_call)(graft_kernel kernel, const graft_int64* grid, graft_int32 grid_rank, const graft_int64* block, graft_int32 block_rank, graft_int64 shared_bytes);
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[57];
  return graft_target ? graft_target(kernel, grid, grid_rank, block, block_rank, shared_bytes) : graft_loader_missing();
}

#ifdef __cplusplus
}
#endif

#endif
