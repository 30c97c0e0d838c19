// The stand-in driver: streams and events.
#include "machine.h"

void CUstream_st::add(std::function<void()> work) {
  pending.push_back(std::move(work));
  ++queued;
}

void CUstream_st::run_until(std::int64_t count) {
  while (done < count && !pending.empty()) {
    const std::function<void()> work = std::move(pending.front());
    pending.pop_front();
    ++done;
    work();
  }
}

bool CUevent_st::is_done() const { return stream.expired() || (*stream.lock())->done >= count; }

void CUevent_st::finish() const {
  if (!stream.expired()) (*stream.lock())->run_until(count);
}

namespace {

CUresult flush(CUstream stream, std::int64_t& counter) {
  if (!is_live(stream)) return breach("using a stream that is not ours");
  ++counter;
  stream->run_until(stream->queued);
  return CUDA_SUCCESS;
}

CUresult record(CUevent event, CUstream stream) {
  if (!is_live(event) || !is_live(stream)) return breach("recording with a dead event or stream");
  *event = {stream->self, stream->queued};
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  if (flags != CU_STREAM_NON_BLOCKING) return breach("a stream that waits for the host's own work");
  STAND_IN(context, *stream = make_object<CUstream_st>());
}

CUresult cuStreamDestroy(CUstream stream) { STAND_IN_FREES(context, return free_object(stream)); }

CUresult cuStreamQuery(CUstream stream) {
  STAND_IN(context, if (machine().control.holds_work != 0 && !stream->pending.empty()) return CUDA_ERROR_NOT_READY;
           return flush(stream, machine().control.flushes));
}

// After a failed wait nothing is left to run, as on a real device.
CUresult cuStreamSynchronize(CUstream stream) {
  STAND_IN_FREES(context, return flush(stream, machine().control.synchronisations));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  STAND_IN(context, stream->add([recorded = *event] { recorded.finish(); }));
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) { STAND_IN(context, *event = make_object<CUevent_st>()); }
CUresult cuEventDestroy(CUevent event) { STAND_IN_FREES(context, return free_object(event)); }
CUresult cuEventRecord(CUevent event, CUstream stream) { STAND_IN(context, return record(event, stream)); }
CUresult cuEventQuery(CUevent event) { STAND_IN(context, if (!event->is_done()) return CUDA_ERROR_NOT_READY); }
CUresult cuEventSynchronize(CUevent event) { STAND_IN_FREES(context, event->finish()); }

// The export that CUDA 11.0 had, which cuda.h hides behind a newer one.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  STAND_IN(context, if (!start->is_done() || !end->is_done()) return CUDA_ERROR_NOT_READY; *milliseconds = 0);
}
