#include "core/task.h"

#include <utility>

#include "core/error.h"

namespace graft {
namespace {

std::atomic<u32> numbered_threads;
thread_local u32 own_number;
thread_local const Task* own_task;

}  // namespace

u32 calling_thread() noexcept { return own_number != 0 ? own_number : own_number = ++numbered_threads; }

OnBehalfOf::OnBehalfOf(u32 thread) noexcept : before_(std::exchange(own_number, thread)) {}

OnBehalfOf::~OnBehalfOf() { own_number = before_; }

Task::Task(Controls& controls) noexcept
    : controls_(controls),
      cancels_(controls.cancels),
      most_threads_(controls.most_threads),
      outer_(exchange_current(this)) {}

Task::~Task() { own_task = outer_; }

const Task* Task::current() noexcept { return own_task; }

const Task* Task::exchange_current(const Task* task) noexcept { return std::exchange(own_task, task); }

void Task::check_not_cancelled() {
  const Task* task = own_task;
  if (!task || task->controls_.cancels == task->cancels_) return;
  task->controls_.reported_cancels = task->controls_.cancels.load();
  fail_cancelled();
}

void fail_cancelled() {
  fail(Status::cancelled, "the work was cancelled by graft_context_cancel, so what it was to write is undefined");
}

}  // namespace graft
