/* Graft: a GPU for an existing program, through plain C functions. MIT licence.
 * Generated from api/*.toml by `python -m api.generator`. Do not edit.
 *
 * Link graft.lib, or include graft_loader.h instead and link nothing. Every function returns GRAFT_OK or a
 * GRAFT_ERROR_ status; graft_last_error then gives the cause, and the call has changed nothing. A routine that ends
 * with `out` and `created` takes exactly one of them: an array to write, whose type the values convert to, or the
 * place for a new one. Free every created handle with graft_release, or all at once with graft_context_close. */
/* clang-format off */
#ifndef GRAFT_H
#define GRAFT_H

#define GRAFT_VERSION_MAJOR 1
#define GRAFT_VERSION_MINOR 0
#define GRAFT_VERSION_PATCH 0
#define GRAFT_MAX_RANK 8

#if defined(_WIN32) && !defined(_WIN64)
#define GRAFT_CALL __stdcall
#else
#define GRAFT_CALL
#endif

typedef int graft_int32;
#if defined(__GNUC__)
__extension__ typedef __INT64_TYPE__ graft_int64;
#else
typedef __int64 graft_int64;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What every function returns. After a failure, graft_last_error gives the cause. */
typedef graft_int32 graft_status;
#define GRAFT_OK (0) /* Success. */
#define GRAFT_ERROR_ARGUMENT (1) /* An argument is null, out of range or contradicts another. */
#define GRAFT_ERROR_HANDLE (2) /* A handle is null, released, of another kind or from another context. */
#define GRAFT_ERROR_TYPE (3) /* An element type does not suit the operation. */
#define GRAFT_ERROR_SHAPE (4) /* Shapes, axes or strides do not fit. */
#define GRAFT_ERROR_BUFFER (5) /* The caller's buffer has the wrong length. */
#define GRAFT_ERROR_FORMULA (6) /* A formula's text or bindings are wrong. */
#define GRAFT_ERROR_LIMIT (7) /* The input is past a stated limit. */
#define GRAFT_ERROR_OUT_OF_MEMORY (8) /* Device or host memory, or the context's budget, ran out. */
#define GRAFT_ERROR_UNSUPPORTED (9) /* This device, build or version cannot do that. */
#define GRAFT_ERROR_NO_DRIVER (10) /* The NVIDIA driver is not installed. */
#define GRAFT_ERROR_DRIVER_TOO_OLD (11) /* The NVIDIA driver must be updated. */
#define GRAFT_ERROR_NO_GPU (12) /* The driver finds no such GPU. */
#define GRAFT_ERROR_GPU_TOO_OLD (13) /* This build has no code for so old a GPU. */
#define GRAFT_ERROR_DEVICE_LOST (14) /* The GPU faulted or was reset. Only releasing still works. */
#define GRAFT_ERROR_DRIVER (15) /* The driver failed in another way. */
#define GRAFT_ERROR_KERNEL (16) /* The caller's own CUDA image, kernel or launch is wrong. */
#define GRAFT_ERROR_NOT_LOADED (17) /* graft_load failed or has not been called. */
#define GRAFT_ERROR_HELPER_MISSING (18) /* graft-helper.exe could not be started. */
#define GRAFT_ERROR_HELPER_MISMATCH (19) /* graft-helper.exe is from another build than the DLL. */
#define GRAFT_ERROR_INTERNAL (20) /* A bug in Graft. */

/* One device, one ordered queue of work and one memory cache. Any thread may use it. */
typedef struct graft_context_key* graft_context;

/* A device: one of these, or a GPU's number from 0. */
typedef graft_int32 graft_device;
#define GRAFT_DEVICE_AUTO (-1) /* The best usable GPU, else the CPU. The variable GRAFT_DEVICE=cpu|gpu|N overrides the choice. */
#define GRAFT_DEVICE_GPU (-2) /* The best usable GPU; an error if there is none. */
#define GRAFT_DEVICE_CPU (-3) /* The CPU. */

/* A fact about a device. Those that the CPU lacks are 0 there. */
typedef graft_int32 graft_property;
#define GRAFT_PROPERTY_MEMORY (0) /* Bytes of memory. */
#define GRAFT_PROPERTY_PROCESSORS (1) /* A GPU's multiprocessors, or the CPU's threads. */
#define GRAFT_PROPERTY_COMPUTE_CAPABILITY (2) /* Ten times the major number plus the minor: 86 for 8.6. */
#define GRAFT_PROPERTY_DRIVER_VERSION (3) /* The newest CUDA that the driver supports: 12020 for 12.2. */
#define GRAFT_PROPERTY_CLOCK_KHZ (4) /* The peak clock. */
#define GRAFT_PROPERTY_MEMORY_BANDWIDTH (5) /* Peak bytes per second. */
#define GRAFT_PROPERTY_L2_CACHE (6) /* Bytes of second-level cache. */
#define GRAFT_PROPERTY_SHARED_MEMORY (7) /* The most bytes of shared memory that a block can have. */
#define GRAFT_PROPERTY_F64_RATIO (8) /* How many times slower f64 arithmetic is than f32. */
#define GRAFT_PROPERTY_WATCHDOG (9) /* 1 if the system resets the GPU when a kernel runs long. */
#define GRAFT_PROPERTY_TCC (10) /* 1 under the TCC driver. */

/* A figure that a context keeps. */
typedef graft_int32 graft_usage;
#define GRAFT_USAGE_BYTES_IN_USE (0) /* Device memory held by arrays and plans. */
#define GRAFT_USAGE_BYTES_CACHED (1) /* Free device memory kept for reuse. */
#define GRAFT_USAGE_PEAK_BYTES (2) /* The most that has been in use since the last trim. */
#define GRAFT_USAGE_ALLOCATIONS (3) /* How often memory was taken from the driver or the system. */
#define GRAFT_USAGE_COMPILATIONS (4) /* How many kernels the driver has compiled. */
#define GRAFT_USAGE_LAUNCHES (5) /* How many kernels were launched on the GPU. */
#define GRAFT_USAGE_BUDGET (6) /* The memory budget in bytes. */

/* A typed, strided view of a context's memory, of rank 0 to 8. */
typedef struct graft_array_key* graft_array;

/* An element type. */
typedef graft_int32 graft_type;
#define GRAFT_BOOL (1) /* One byte; any but 0 is true. */
#define GRAFT_U8 (2) /* Unsigned 8-bit integer. */
#define GRAFT_I8 (3) /* Signed 8-bit integer. */
#define GRAFT_U16 (4) /* Unsigned 16-bit integer. */
#define GRAFT_I16 (5) /* Signed 16-bit integer. */
#define GRAFT_U32 (6) /* Unsigned 32-bit integer. */
#define GRAFT_I32 (7) /* Signed 32-bit integer. */
#define GRAFT_U64 (8) /* Unsigned 64-bit integer. */
#define GRAFT_I64 (9) /* Signed 64-bit integer. */
#define GRAFT_F32 (10) /* Single precision. */
#define GRAFT_F64 (11) /* Double precision. */
#define GRAFT_C64 (12) /* Complex: two f32, the real part first. */
#define GRAFT_C128 (13) /* Complex: two f64, the real part first. */

/* What lies outside an array, shown for the row a b c d. */
typedef graft_int32 graft_border;
#define GRAFT_BORDER_MIRROR (0) /* d c b | a b c d | c b a. The usual choice. */
#define GRAFT_BORDER_REFLECT (1) /* c b a | a b c d | d c b. */
#define GRAFT_BORDER_NEAREST (2) /* a a a | a b c d | d d d. */
#define GRAFT_BORDER_WRAP (3) /* b c d | a b c d | a b c. */
#define GRAFT_BORDER_CONSTANT (4) /* A fill value. */

/* A point in a context's queue. */
typedef struct graft_fence_key* graft_fence;

/* A parsed formula with its bindings. For one thread at a time. */
typedef struct graft_formula_key* graft_formula;

/* The caller's own compiled CUDA code. */
typedef struct graft_module_key* graft_module;

/* One kernel of a module, with its arguments. For one thread at a time. */
typedef struct graft_kernel_key* graft_kernel;

/* ---- Library ---- */

/* Gives the library's version. Needs no driver.
 *   major: Always 1: later releases only add. May be null.
 *   minor: Grows when functions or constants are added. May be null.
 *   patch: Grows with corrections. May be null. */
graft_status GRAFT_CALL graft_version(graft_int32* major, graft_int32* minor, graft_int32* patch);

/* Gives this thread's last failure: the function, the argument, what was wrong and what would be right. Successful
 * calls leave it alone, and so does this one. 2048 bytes hold any message.
 *   buffer: The message; empty if nothing has failed.
 *   capacity: The room in buffer; 0 asks only for the length.
 *   length: Bytes of UTF-8 in the whole text, without its closing zero. May be null. */
graft_status GRAFT_CALL graft_last_error(char* buffer, graft_int32 capacity, graft_int32* length);

/* Frees a handle of any kind, on any thread and in any order. What other handles or queued work still need stays
 * alive.
 *   handle: The handle; null does nothing. */
graft_status GRAFT_CALL graft_release(void* handle);

/* Frees every handle in the process, for its owner to call after an aborted macro. The library can be used again
 * afterwards; the old handles stay invalid. */
graft_status GRAFT_CALL graft_shutdown(void);

/* ---- Devices and contexts ---- */

/* Counts the NVIDIA GPUs, usable or not. With no driver it succeeds and gives 0.
 *   count: The GPUs are numbered from 0 to count - 1. */
graft_status GRAFT_CALL graft_device_count(graft_int32* count);

/* Gives a device's name.
 *   device: The device.
 *   buffer: Its name, such as NVIDIA GeForce RTX 3060, or CPU.
 *   capacity: The room in buffer; 0 asks only for the length.
 *   length: Bytes of UTF-8 in the whole text, without its closing zero. May be null. */
graft_status GRAFT_CALL graft_device_name(graft_device device, char* buffer, graft_int32 capacity, graft_int32*
    length);

/* Gives one fact about a device.
 *   device: The device.
 *   property: Which fact.
 *   value: Its value. */
graft_status GRAFT_CALL graft_device_property(graft_device device, graft_property property, graft_int64* value);

/* Opens a device. If a GPU was demanded and cannot be used, the error names the cause and the remedy.
 *   device: The device.
 *   created: The new context. */
graft_status GRAFT_CALL graft_context_create(graft_device device, graft_context* created);

/* Frees a context's handle and every handle that was made from it.
 *   context: The context. */
graft_status GRAFT_CALL graft_context_close(graft_context context);

/* Tells which device a context runs on.
 *   context: The context.
 *   device: A GPU's number, or GRAFT_DEVICE_CPU. */
graft_status GRAFT_CALL graft_context_device(graft_context context, graft_device* device);

/* Tells why GRAFT_DEVICE_AUTO chose the CPU.
 *   context: The context.
 *   buffer: The cause and the remedy; empty on a GPU, or if the CPU was asked for.
 *   capacity: The room in buffer; 0 asks only for the length.
 *   length: Bytes of UTF-8 in the whole text, without its closing zero. May be null. */
graft_status GRAFT_CALL graft_context_fallback_reason(graft_context context, char* buffer, graft_int32 capacity,
    graft_int32* length);

/* Blocks until the work queued so far is done. Other threads can go on using the context.
 *   context: The context. */
graft_status GRAFT_CALL graft_context_wait(graft_context context);

/* Gives one of a context's figures.
 *   context: The context.
 *   usage: Which figure.
 *   value: Its value. */
graft_status GRAFT_CALL graft_context_usage(graft_context context, graft_usage usage, graft_int64* value);

/* Gives cached memory, plans and scratch space back to the driver or the system.
 *   context: The context. */
graft_status GRAFT_CALL graft_context_trim(graft_context context);

/* Limits a context's device memory, cache included. Past it, calls fail with GRAFT_ERROR_OUT_OF_MEMORY instead of
 * letting the driver spill to slow system memory. It starts at 90% of the device's memory.
 *   context: The context.
 *   bytes: The budget, above 0. */
graft_status GRAFT_CALL graft_context_set_budget(graft_context context, graft_int64 bytes);

/* Sets how long one launch may keep the GPU busy, by estimate. Longer work is cut up, so that the screen stays
 * alive and Windows does not reset the GPU. It starts at 50 ms and changes no result.
 *   context: The context.
 *   milliseconds: From 0.001 to 1000. */
graft_status GRAFT_CALL graft_context_set_launch_time(graft_context context, double milliseconds);

/* Gives a GPU context's CUDA stream, which belongs to the device's primary context.
 *   context: A GPU context.
 *   stream: The CUstream, valid while the context lives. */
graft_status GRAFT_CALL graft_context_stream(graft_context context, void** stream);

/* ---- Arrays and views ---- */

/* Makes a packed row-major array. Its elements are undefined until they are written.
 *   context: Where it lives.
 *   type: Its element type.
 *   shape: Up to 8 sizes, each 0 or more.
 *   rank: How many values shape holds.
 *   created: The new array. */
graft_status GRAFT_CALL graft_array_create(graft_context context, graft_type type, const graft_int64* shape,
    graft_int32 rank, graft_array* created);

/* Gives an array's element type.
 *   array: The array.
 *   type: Its type. */
graft_status GRAFT_CALL graft_array_type(graft_array array, graft_type* type);

/* Gives an array's sizes and rank.
 *   array: The array.
 *   shape: One size per axis; room for 8 is always enough.
 *   capacity: The room in shape; 0 asks only for the rank.
 *   rank: How many values there are. May be null. */
graft_status GRAFT_CALL graft_array_shape(graft_array array, graft_int64* shape, graft_int32 capacity, graft_int32*
    rank);

/* Gives the distance in bytes between neighbours along each axis.
 *   array: The array.
 *   strides: One signed stride per axis.
 *   capacity: The room in strides; 0 asks only for the rank.
 *   rank: How many values there are. May be null. */
graft_status GRAFT_CALL graft_array_strides(graft_array array, graft_int64* strides, graft_int32 capacity,
    graft_int32* rank);

/* Makes a view of evenly spaced positions along one axis. Nothing is copied.
 *   array: The array.
 *   axis: The axis; negative counts from the last.
 *   start: The first position, from 0.
 *   count: How many positions. All must lie inside the axis.
 *   step: The distance between them; negative runs backwards.
 *   created: The view. */
graft_status GRAFT_CALL graft_array_slice(graft_array array, graft_int32 axis, graft_int64 start, graft_int64 count,
    graft_int64 step, graft_array* created);

/* Makes a view of one position along an axis, without that axis: a row, a column or a channel.
 *   array: The array.
 *   axis: The axis; negative counts from the last.
 *   index: The position, from 0.
 *   created: The view. */
graft_status GRAFT_CALL graft_array_select(graft_array array, graft_int32 axis, graft_int64 index, graft_array*
    created);

/* Makes a view with the axes in another order; 1, 0 transposes a matrix.
 *   array: The array.
 *   axes: For each axis of the view, the array's axis that it is.
 *   rank: How many values axes holds.
 *   created: The view. */
graft_status GRAFT_CALL graft_array_permute(graft_array array, const graft_int32* axes, graft_int32 rank,
    graft_array* created);

/* Makes a view of the same elements, in row-major order, with another shape. It fails if the strides would need a
 * copy.
 *   array: The array.
 *   shape: The new sizes; one may be -1, for whatever is left.
 *   rank: How many values shape holds.
 *   created: The view. */
graft_status GRAFT_CALL graft_array_reshape(graft_array array, const graft_int64* shape, graft_int32 rank,
    graft_array* created);

/* Makes a view of the same bytes as another type. If the element size differs, the last axis must be packed, and
 * its size changes to match.
 *   array: The array.
 *   type: The view's element type.
 *   created: The view. */
graft_status GRAFT_CALL graft_array_reinterpret(graft_array array, graft_type type, graft_array* created);

/* Sets every element to one value, converted to the array's type.
 *   array: The array.
 *   value: The value. */
graft_status GRAFT_CALL graft_array_fill(graft_array array, double value);

/* Copies an array as another type, or as its own. Integers round to nearest even and saturate; NaN gives 0.
 *   input: The array. A complex one converts only to a complex type.
 *   type: The result's type.
 *   out: An array of the result's shape to write, or null.
 *   created: Receives a new array if out is null. May be null. */
graft_status GRAFT_CALL graft_convert(graft_array input, graft_type type, graft_array out, graft_array* created);

/* Gives the device address of an array's first element. Use it in the order of the context's stream.
 *   array: The array.
 *   address: A CUDA device address, or on a CPU context an ordinary one. */
graft_status GRAFT_CALL graft_array_address(graft_array array, void** address);

/* Makes an array of device memory that the caller owns, with no copy. The memory must outlive the array and its
 * views; releasing the last of them waits for the context's queue.
 *   context: A context on the device that holds the memory.
 *   address: The address of the first element, aligned to its size.
 *   type: The element type.
 *   shape: The sizes.
 *   rank: How many values shape holds.
 *   strides: None for packed row-major, or one signed byte stride per axis.
 *   stride_count: How many values strides holds.
 *   created: The array. */
graft_status GRAFT_CALL graft_array_wrap(graft_context context, void* address, graft_type type, const graft_int64*
    shape, graft_int32 rank, const graft_int64* strides, graft_int32 stride_count, graft_array* created);

/* ---- Transfers and fences ---- */

/* Copies host data of the array's type and shape into it. Index i on an axis of size n and stride s lies i*s bytes
 * on, or (n-1-i)*|s| if s is negative, so a bottom-up bitmap needs no copy. On return the data may be reused.
 *   array: The array to write.
 *   data: The buffer's lowest address.
 *   byte_count: The length of data in bytes.
 *   strides: One signed byte stride per axis; or none for packed row-major data of exactly the array's size.
 *   stride_count: How many values strides holds. */
graft_status GRAFT_CALL graft_array_upload(graft_array array, const void* data, graft_int64 byte_count, const
    graft_int64* strides, graft_int32 stride_count);

/* Waits for the queue, and copies an array into host memory laid out as for graft_array_upload. Gaps between the
 * elements are never written.
 *   array: The array to read.
 *   data: The buffer's lowest address.
 *   byte_count: The length of data in bytes.
 *   strides: One signed byte stride per axis; or none for a packed row-major buffer of exactly the array's size.
 *   stride_count: How many values strides holds. */
graft_status GRAFT_CALL graft_array_download(graft_array array, void* data, graft_int64 byte_count, const
    graft_int64* strides, graft_int32 stride_count);

/* Queues a copy, broadcasting the source and converting it to the destination's type. The two may be in different
 * contexts, and the copy is then ordered in both queues. To or from a host array it runs in the background.
 *   source: The array to read.
 *   destination: The array to write. */
graft_status GRAFT_CALL graft_copy(graft_array source, graft_array destination);

/* Makes a host array: memory that the program reads and writes in place, pinned where the driver allows. It serves
 * graft_copy, views and transfers; to compute on it, copy it to an ordinary array.
 *   context: The context whose queue orders its copies.
 *   type: Its element type.
 *   shape: Its sizes.
 *   rank: How many values shape holds.
 *   created: The new host array, packed row-major. */
graft_status GRAFT_CALL graft_array_create_host(graft_context context, graft_type type, const graft_int64* shape,
    graft_int32 rank, graft_array* created);

/* Makes a host array of the caller's own packed memory, such as a camera's buffer, and pins it if the driver
 * allows. The memory must outlive the array and its views; releasing the last of them waits for the queue.
 *   context: The context whose queue orders its copies.
 *   address: The address of the first element, aligned to its size.
 *   type: The element type.
 *   shape: The sizes.
 *   rank: How many values shape holds.
 *   created: The host array. */
graft_status GRAFT_CALL graft_array_wrap_host(graft_context context, void* address, graft_type type, const
    graft_int64* shape, graft_int32 rank, graft_array* created);

/* Gives the address of a host array's first element. It does not wait: leave the memory alone from a graft_copy
 * until a later fence has passed.
 *   array: A host array, or a view of one.
 *   address: Valid while the array or any view of it lives. */
graft_status GRAFT_CALL graft_array_map(graft_array array, void** address);

/* Marks the present end of a context's queue, and sends the work before it to the device.
 *   context: The context.
 *   created: The new fence. */
graft_status GRAFT_CALL graft_fence_create(graft_context context, graft_fence* created);

/* Tells at once whether all the work before a fence is done.
 *   fence: The fence.
 *   passed: 1 if it is done, else 0. */
graft_status GRAFT_CALL graft_fence_poll(graft_fence fence, graft_int32* passed);

/* Waits until all the work before a fence is done, or the time is up. Running out of time is not a failure.
 *   fence: The fence.
 *   milliseconds: The longest wait; negative for no limit.
 *   passed: 1 if it is done, else 0. May be null. */
graft_status GRAFT_CALL graft_fence_wait(graft_fence fence, double milliseconds, graft_int32* passed);

/* Waits for two fences of one context, and gives the device's time between them.
 *   start: The earlier fence.
 *   end: The later fence.
 *   milliseconds: The time from start to end. */
graft_status GRAFT_CALL graft_fence_elapsed(graft_fence start, graft_fence end, double* milliseconds);

/* ---- Formulas ---- */

/* Parses a formula. An error gives the line, the column and the cause.
 *   context: Where it runs.
 *   text: The formula, at most 64 KiB. UTF-8, ending in a zero.
 *   created: The new formula, with nothing bound. */
graft_status GRAFT_CALL graft_formula_create(graft_context context, const char* text, graft_formula* created);

/* Lists the names that a formula reads and that must be bound, in order of first appearance.
 *   formula: The formula.
 *   buffer: The names, with a space between them.
 *   capacity: The room in buffer; 0 asks only for the length.
 *   length: Bytes of UTF-8 in the whole text, without its closing zero. May be null. */
graft_status GRAFT_CALL graft_formula_inputs(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32*
    length);

/* Lists the names that a formula writes, in order of first appearance.
 *   formula: The formula.
 *   buffer: The names, with a space between them.
 *   capacity: The room in buffer; 0 asks only for the length.
 *   length: Bytes of UTF-8 in the whole text, without its closing zero. May be null. */
graft_status GRAFT_CALL graft_formula_outputs(graft_formula formula, char* buffer, graft_int32 capacity,
    graft_int32* length);

/* Binds an array to an input or an output, and keeps it alive. An unbound output gets fresh storage at each run.
 *   formula: The formula.
 *   name: A name in its text. UTF-8, ending in a zero.
 *   array: The array; null unbinds the name and drops its last result. */
graft_status GRAFT_CALL graft_formula_set_array(graft_formula formula, const char* name, graft_array array);

/* Binds an integer to an input.
 *   formula: The formula.
 *   name: An input's name. UTF-8, ending in a zero.
 *   value: The value. */
graft_status GRAFT_CALL graft_formula_set_integer(graft_formula formula, const char* name, graft_int64 value);

/* Binds a real number to an input.
 *   formula: The formula.
 *   name: An input's name. UTF-8, ending in a zero.
 *   value: The value. */
graft_status GRAFT_CALL graft_formula_set_number(graft_formula formula, const char* name, double value);

/* Binds a complex number to an input.
 *   formula: The formula.
 *   name: An input's name. UTF-8, ending in a zero.
 *   real: The real part.
 *   imaginary: The imaginary part. */
graft_status GRAFT_CALL graft_formula_set_complex(graft_formula formula, const char* name, double real, double
    imaginary);

/* Checks the bindings and compiles for them without running, so that the first run is as quick as the rest.
 *   formula: The formula, with every input bound. */
graft_status GRAFT_CALL graft_formula_prepare(graft_formula formula);

/* Queues one run with the present bindings.
 *   formula: The formula, with every input bound. */
graft_status GRAFT_CALL graft_formula_run(graft_formula formula);

/* Gives a new handle, not a copy, of the array bound to a name or made for it by the last run.
 *   formula: The formula.
 *   name: A name in its text. UTF-8, ending in a zero.
 *   created: The new handle. */
graft_status GRAFT_CALL graft_formula_get_array(graft_formula formula, const char* name, graft_array* created);

/* Runs a formula of one output like a routine, in one call. The formula keeps neither the arrays nor the result.
 *   formula: The formula.
 *   inputs: One array for each unbound input, in the order of graft_formula_inputs.
 *   input_count: How many values inputs holds.
 *   out: An array of the result's shape to write, or null.
 *   created: Receives a new array if out is null. May be null. */
graft_status GRAFT_CALL graft_formula_apply(graft_formula formula, const graft_array* inputs, graft_int32
    input_count, graft_array out, graft_array* created);

/* ---- Your own CUDA kernels ---- */

/* Loads PTX, a cubin or a fatbin from memory. For a bad image, the error holds the driver's log.
 *   context: A GPU context.
 *   image: The image, at most 1 GiB. PTX needs no closing zero.
 *   byte_count: The length of image in bytes.
 *   created: The module. */
graft_status GRAFT_CALL graft_module_load(graft_context context, const void* image, graft_int64 byte_count,
    graft_module* created);

/* Looks up a kernel.
 *   module: The module.
 *   name: The name of an extern "C" __global__ function. UTF-8, ending in a zero.
 *   created: The kernel, with no arguments set. */
graft_status GRAFT_CALL graft_kernel_create(graft_module module, const char* name, graft_kernel* created);

/* Passes an array as a pointer argument, and keeps it alive.
 *   kernel: The kernel.
 *   index: The argument's position, from 0.
 *   array: A packed array, or null for a null pointer. */
graft_status GRAFT_CALL graft_kernel_set_array(graft_kernel kernel, graft_int32 index, graft_array array);

/* Passes an integer argument.
 *   kernel: The kernel.
 *   index: The argument's position, from 0.
 *   type: The parameter's type: GRAFT_I32 for int.
 *   value: A value that fits the type. For GRAFT_U64, its bits. */
graft_status GRAFT_CALL graft_kernel_set_integer(graft_kernel kernel, graft_int32 index, graft_type type,
    graft_int64 value);

/* Passes a floating-point argument.
 *   kernel: The kernel.
 *   index: The argument's position, from 0.
 *   type: GRAFT_F32 for float, or GRAFT_F64 for double.
 *   value: The value. */
graft_status GRAFT_CALL graft_kernel_set_number(graft_kernel kernel, graft_int32 index, graft_type type, double
    value);

/* Passes any other argument, such as a struct, by its bytes.
 *   kernel: The kernel.
 *   index: The argument's position, from 0.
 *   value: From 1 to 4096 bytes.
 *   byte_count: The length of value in bytes. */
graft_status GRAFT_CALL graft_kernel_set_bytes(graft_kernel kernel, graft_int32 index, const void* value,
    graft_int64 byte_count);

/* Queues the kernel in its context's order. Graft cannot check what it does: a kernel that faults ends CUDA for
 * the whole process, unless the isolated or 32-bit DLL is used.
 *   kernel: The kernel, with every argument set.
 *   grid: Blocks along x, and optionally y and z.
 *   grid_rank: How many values grid holds.
 *   block: Threads per block along x, and optionally y and z.
 *   block_rank: How many values block holds.
 *   shared_bytes: Dynamic shared memory per block. */
graft_status GRAFT_CALL graft_kernel_launch(graft_kernel kernel, const graft_int64* grid, graft_int32 grid_rank,
    const graft_int64* block, graft_int32 block_rank, graft_int64 shared_bytes);

#ifdef __cplusplus
}
#endif

#endif
