#include "gpu/tape.h"

#include "core/scope.h"
#include "cuda/tapes.h"

GRAFT_CUDA_MODULE(tapes);

namespace graft::gpu {

void KernelTape::write(int step, FunctionRef<void()> work) {
  if (step >= std::ssize(steps_)) steps_.resize(step + 1);
  writing_ = &steps_[step];
  launches_written_ = constants_written_ = 0;
  device_.divert_to(this);
  const AtScopeEnd restore([&] { device_.divert_to(nullptr); });
  work();
  if (launches_written_ != writing_->launches.size()) segments_.clear();
  writing_->launches.resize(launches_written_);
  writing_->constants.resize(constants_written_);
}

void KernelTape::add(Kernel kernel, const Launch& shape, std::span<const std::byte> arguments) {
  if (launches_written_ == writing_->launches.size()) writing_->launches.emplace_back();
  Kept& kept = writing_->launches[launches_written_++];
  if (kept.kernel != kernel || kept.shape != shape) segments_.clear();
  kept.kernel = kernel;
  kept.shape = shape;
  kept.seconds = 0;
  kept.has_changed |= !std::ranges::equal(kept.arguments, arguments);
  kept.arguments.assign(arguments.begin(), arguments.end());
}

void KernelTape::add_seconds(f64 seconds) {
  if (launches_written_ > 0) writing_->launches[launches_written_ - 1].seconds += seconds;
}

void KernelTape::add_bytes(std::byte* to, const std::byte* from, u8 value, i64 count) {
  constexpr i64 block_bytes = i64{cuda::tape_threads} * cuda::tape_thread_bytes;
  const Kernel kernel = device_.kernel(graft_cuda_tapes, "write_bytes");
  device_.in_slices(ceil_div(count, block_bytes), {.bytes = 2 * block_bytes}, [&](i64 first, i64 blocks) {
    const i64 done = first * block_bytes;
    device_.launch(kernel, {{blocks}, {cuda::tape_threads}},
                   cuda::TapeBytes{reinterpret_cast<u8*>(to + done),
                                   from ? reinterpret_cast<const u8*>(from + done) : nullptr, count - done, value});
  });
}

std::byte* KernelTape::constant(i64 bytes) {
  if (constants_written_ == writing_->constants.size()) writing_->constants.emplace_back();
  Buffer& buffer = writing_->constants[constants_written_++];
  const Workspace::Use outside(nullptr);
  if (buffer.bytes() < bytes) buffer = device_.allocate(bytes);
  return buffer.data();
}

void KernelTape::cut_into_segments() {
  const f64 longest = device_.launch_seconds;
  for (Step& step : steps_) {
    for (Kept& kept : step.launches) {
      if (segments_.empty() || segments_.back().seconds + kept.seconds > longest) segments_.emplace_back();
      segments_.back().launches.push_back(&kept);
      segments_.back().seconds += kept.seconds;
      kept.has_changed = false;
    }
  }
  for (Segment& segment : segments_) {
    const std::vector<const KernelCall*> calls(segment.launches.begin(), segment.launches.end());
    if (calls.size() > 1) segment.graph = Graph::chain(device_, calls);
  }
}

void KernelTape::launch(const Kept& kept) {
  device_.launch_bytes(kept.kernel, kept.shape, kept.arguments);
  device_.note_queued(kept.seconds);
}

void KernelTape::play() {
  if (segments_.empty()) cut_into_segments();
  for (const auto& [launches, seconds, graph] : segments_) {
    for (int at = 0; at < std::ssize(launches); ++at) {
      if (!graph) launch(*launches[at]);
      if (graph && std::exchange(launches[at]->has_changed, false)) graph->change(at, *launches[at]);
    }
    if (!graph) continue;
    graph->launch();
    device_.note_queued(seconds);
  }
}

void KernelTape::play_step(int step) {
  for (const Kept& kept : steps_[step].launches) launch(kept);
}

i64 KernelTape::submissions() {
  if (segments_.empty()) cut_into_segments();
  i64 count = 0;
  for (const Segment& segment : segments_) count += segment.graph ? 1 : std::ssize(segment.launches);
  return count;
}

}  // namespace graft::gpu
