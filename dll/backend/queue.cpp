#include "backend/queue.h"

namespace graft {

void Queue::lock() {
  turn_.lock();
  enter();
}

bool Queue::try_lock() {
  if (!turn_.try_lock()) return false;
  enter();
  return true;
}

void Queue::enter() noexcept {
  if (depth_++ > 0) return;
  const std::lock_guard lock(mutex_);
  is_taken_ = true;
}

void Queue::unlock() noexcept {
  if (--depth_ == 0) {
    const std::lock_guard lock(mutex_);
    is_taken_ = false;
    if (end_) {
      *end_ = Time::clock::now();
      end_.reset();
      ended_.notify_all();
    }
  }
  turn_.unlock();
}

Queue::Pause::Pause(Queue& queue) : queue_(queue), depth_(queue.depth_) {
  for (int level = 0; level < depth_; ++level) queue_.unlock();
}

Queue::Pause::~Pause() {
  for (int level = 0; level < depth_; ++level) queue_.lock();
}

Queue::Mark Queue::mark() {
  const std::lock_guard lock(mutex_);
  if (!is_taken_) return std::make_shared<std::optional<Time>>(Time::clock::now());
  if (!end_) end_ = std::make_shared<std::optional<Time>>();
  return end_;
}

bool Queue::has_passed(const Mark& mark) {
  const std::lock_guard lock(mutex_);
  return mark->has_value();
}

bool Queue::is_taken() {
  const std::lock_guard lock(mutex_);
  return is_taken_;
}

Queue::Time Queue::wait_for(const Mark& mark) {
  std::unique_lock lock(mutex_);
  while (!mark->has_value()) ended_.wait(lock);
  return **mark;
}

}  // namespace graft
