#include "routines/pipelines/copies.h"

#include "core/error.h"
#include "routines/pipelines/call.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines::pipelines {
namespace {

Call::Turn turn_if_recording(const Context& context) {
  return Recording::of(context) ? Call::Turn::taken : Call::Turn::none;
}

void record_copy(Call& call, const Array& source, const Array& destination) {
  call.record({{&source}, {&destination, true}}, [](Operands arrays) { copy(arrays[0], arrays[1]); });
}

}  // namespace

// The data is fixed, so it goes up once, and each run copies it on the device.
void upload_for_user(const Array& array, std::span<const std::byte> data, Sizes strides) {
  Context& context = array.context();
  Call call("graft_array_upload", &context, turn_if_recording(context));
  if (!call.is_recorded()) return array_upload(array, data, strides);
  if (array.is_host()) refuse_if_recording(context, "fill a host array before graft_pipeline_run");
  check_out(&array, array.type, array.shape, "array");
  const Array constant = Array(context, array.type, array.shape).alias();  // which no recording takes for its own
  array_upload(constant, data, strides);
  Recording::of(context)->begin_call();
  copy(constant, array);
  record_copy(call, constant, array);
}

void copy_for_user(const Array& source, const Array& destination) {
  Context& context = destination.context();
  if (&source.context() != &context && (Recording::of(context) || Recording::of(source.context()))) {
    fail(Status::recording,
         "source and destination are in different contexts, but a recording holds one context's work: copy before or "
         "after graft_pipeline_run");
  }
  Call call("graft_copy", &context, turn_if_recording(context));
  copy(source, destination);
  if (call.is_recorded()) record_copy(call, source, destination);
}

}  // namespace graft::routines::pipelines
