#pragma once

#include "routines/pipelines/replay.h"

namespace graft::routines::pipelines {

class Pipeline {
 public:
  Pipeline(Context& context, Script script) : context_(context.shared_from_this()), script_(std::move(script)) {}

  Context& context() const { return *context_; }

  void run();
  void apply(std::span<const Array> arrays, std::span<const f64> numbers);
  void set_array(const Array& recorded, const Array& replacement);
  bool uses(const Array& array);
  std::string explain();

 private:
  void run_as(std::string_view name);
  int block_for(const Array& recorded);
  void with_replay(FunctionRef<void(Replay&)> work);

  std::shared_ptr<Context> context_;
  std::mutex mutex_;  // taken before the queue's turn, which a step that waits gives up
  Script script_;
  std::unique_ptr<Workspace> workspace_;  // which outlasts a new plan
  std::unique_ptr<Replay> replay_;
};

void record_begin(Context& context);
std::shared_ptr<Pipeline> record_end(Context& context);
bool context_is_recording(const Context& context);
Array record_argument(const Array& array);
Array record_result(const Array& array);

// Ends the recordings and the profile of one context, or with null of all.
void abandon_recordings(const Context* context);

}  // namespace graft::routines::pipelines
