#include "routines/pipelines/pipeline.h"

#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/pipelines/call.h"
#include "routines/pipelines/copies.h"
#include "routines/pipelines/registry.h"

namespace graft::routines::pipelines {
namespace {

[[noreturn]] void fail_not_recording() {
  fail(Status::recording, "this thread is not recording on that context: call graft_record_begin first");
}

std::shared_ptr<Recording> recording_under_way(const Context& context) {
  std::shared_ptr<Recording> recording = Recording::of(context);
  if (!recording) fail_not_recording();
  return recording;
}

std::string layout_of(const View& view, bool is_host) {
  Dims strides = view.strides;
  for (i64& stride : strides) stride *= size_of(view.type);
  return text("{}{} of shape {} with strides {}", is_host ? "a host array of " : "", name_of(view.type),
              to_text(view.shape), to_text(strides));
}

void check_stands_for(const Array& given, const View& recorded, bool is_host, std::string_view name) {
  View moved = given;
  moved.data = recorded.data;
  const bool is_alike = given.empty() ? given.shape == recorded.shape : same_elements(moved, recorded);
  if (given.type == recorded.type && is_alike && given.is_host() == is_host) return;
  fail(given.type != recorded.type ? Status::type : Status::shape, "{} is {}, but the recorded array is {}", name,
       layout_of(given, given.is_host()), layout_of(recorded, is_host));
}

// A view of a wider type needs more of an address than the array's own type does.
void check_alignment(Script& script, int block, std::ptrdiff_t shift, std::string_view name) {
  if (shift % size_of(Type::c128) == 0) return;
  for (Step& step : script.steps) {
    step.for_each_operand([&](const Operand& it) {
      if (it.block == block && shift % size_of(it.view.type) != 0) {
        fail(Status::shape, "the pipeline views {} as {}, so its address must be a multiple of {}", name,
             name_of(it.view.type), size_of(it.view.type));
      }
    });
  }
}

}  // namespace

void Pipeline::with_replay(FunctionRef<void(Replay&)> work) {
  if (replay_ && !replay_->suits(script_)) replay_.reset();
  try {
    if (!workspace_) workspace_ = std::make_unique<Workspace>(*context_);
    if (!replay_) replay_ = std::make_unique<Replay>(*context_, *workspace_, script_);
    work(*replay_);
  } catch (...) {
    replay_.reset();
    workspace_.reset();
    throw;
  }
}

void Pipeline::run_as(std::string_view name) {
  const Call call(name, context_.get(), Call::Turn::taken);
  with_replay([&](Replay& replay) { replay.run(script_); });
  if (call.is_recorded()) Recording::of(*context_)->add_script(script_);
}

void Pipeline::run() {
  if (!script_.arguments.empty())
    fail(Status::argument, "the pipeline was recorded with arguments, so it runs by graft_pipeline_apply");
  const std::lock_guard lock(mutex_);
  run_as("graft_pipeline_run");
}

void Pipeline::apply(std::span<const Array> arrays, std::span<const f64> numbers) {
  const std::lock_guard lock(mutex_);
  if (arrays.size() != script_.arguments.size() || numbers.size() < script_.parameters.size()) {
    fail(Status::argument, "there are {} arrays and {} numbers, but the pipeline takes {} and {}", arrays.size(),
         numbers.size(), script_.arguments.size(), script_.parameters.size());
  }
  const AtScopeEnd let_go([&] {
    for (const int block : script_.arguments) script_.blocks[block].owner.reset();
  });
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    Block& block = script_.blocks[script_.arguments[at]];
    const View& recorded = block.recorded.value();
    check_stands_for(arrays[at], recorded, block.is_host, "one of arrays");
    check_alignment(script_, script_.arguments[at], arrays[at].data - recorded.data, "one of arrays");
    block.shift = arrays[at].data - recorded.data;
    block.owner = arrays[at];
  }
  std::copy_n(numbers.begin(), script_.parameters.size(), script_.parameters.begin());
  run_as("graft_pipeline_apply");
}

// The first time, the operands that lie in it become a block of their own.
int Pipeline::block_for(const Array& recorded) {
  for (int number = 0; number < std::ssize(script_.blocks); ++number) {
    const Block& block = script_.blocks[number];
    if (block.kind == Block::Kind::held && block.recorded && block.recorded->type == recorded.type &&
        same_elements(*block.recorded, recorded)) {
      return number;
    }
  }
  std::vector<Operand*> inside;
  for (Step& step : script_.steps) {
    step.for_each_operand([&](Operand& it) {
      const Block& block = script_.blocks[it.block];
      if (block.kind != Block::Kind::held || !overlaps(it.view, recorded)) return;
      if (block.recorded || !is_part_of(it.view, recorded)) {
        fail(Status::argument,
             "recorded is only a part of what {} uses, or of an array that was replaced before: replace the whole",
             step.name);
      }
      inside.push_back(&it);
    });
  }
  if (inside.empty()) {
    fail(Status::argument,
         "the pipeline does not use recorded: name the array that was recorded, not one that has replaced it");
  }
  // The block that they leave keeps it alive, so no other array can come to have its address.
  script_.blocks.push_back({.is_host = recorded.is_host(), .recorded = View(recorded), .owner = recorded});
  replay_.reset();
  for (Operand* operand : inside) operand->block = static_cast<int>(script_.blocks.size()) - 1;
  return static_cast<int>(script_.blocks.size()) - 1;
}

void Pipeline::set_array(const Array& recorded, const Array& replacement) {
  check_stands_for(replacement, recorded, recorded.is_host(), "replacement");
  if (Recording::of(*context_)) {
    fail(Status::recording, "a recording takes a pipeline as it stands: set its arrays before graft_record_begin");
  }
  if (recorded.empty()) return;
  std::optional<Array> replaced = replacement;  // Letting go of the last one can wait, so that comes after the lock.
  const std::lock_guard lock(mutex_);
  const int number = block_for(recorded);
  check_alignment(script_, number, replacement.data - recorded.data, "replacement");
  script_.blocks[number].shift = replacement.data - recorded.data;
  std::swap(script_.blocks[number].owner, replaced);
}

bool Pipeline::uses(const Array& array) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(script_.blocks,
                             [&](const Block& it) { return it.owner && it.owner->serial() == array.serial(); });
}

std::string Pipeline::explain() {
  const std::lock_guard lock(mutex_);
  const Call call("graft_pipeline_explain", context_.get(), Call::Turn::taken);
  std::string lines;
  with_replay([&](Replay& replay) { lines = replay.explain(script_); });
  return lines;
}

void record_begin(Context& context) {
  if (!Registry<Recording>::instance().add(std::make_shared<Recording>(context), context, calling_thread()))
    fail(Status::recording, "this thread is recording on that context already: call graft_record_end first");
}

std::shared_ptr<Pipeline> record_end(Context& context) {
  const std::shared_ptr<Recording> recording = Registry<Recording>::instance().take(context, calling_thread());
  if (!recording) fail_not_recording();
  return std::make_shared<Pipeline>(context, recording->finish());
}

bool context_is_recording(const Context& context) { return Recording::of(context) != nullptr; }

Array record_argument(const Array& array) { return recording_under_way(array.context())->add_argument(array); }

Array record_result(const Array& array) {
  const std::shared_ptr<Recording> recording = recording_under_way(array.context());
  const bool suits = recording->can_be_result(array);
  Array result = suits ? array : Array(array.context(), array.type, array.shape);
  if (!suits) copy_for_user(array, result);
  recording->add_result(result);
  return result;
}

void abandon_recordings(const Context* context) {
  Registry<Recording>::instance().drop(context);
  Registry<Profile>::instance().drop(context);
}

}  // namespace graft::routines::pipelines
