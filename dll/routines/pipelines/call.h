// One of the user's calls that gives a context work, or waits for it. The generated exports make one.
#pragma once

#include "routines/pipelines/profile.h"
#include "routines/pipelines/recording.h"

namespace graft::routines::pipelines {

class Call {
 public:
  // With a turn, no other call's work comes between its own.
  enum class Turn { taken, none };

  // A call with no handles has no context, and fails before it does anything.
  Call(std::string_view name, Context* context, Turn turn);

  bool is_recorded() const { return recording_ != nullptr; }

  // One of these follows the work. `again` is given the arrays as they are listed.
  void record(std::vector<ArrayUse> arrays, std::function<void(Operands)> again, std::span<const Array> more = {});
  void record_formula();

  // For a call on an object, which may hold arrays of its own.
  void note_state() { step_.has_state = true; }
  void note_direct() { step_.is_direct = true; }

 private:
  std::string_view name_;
  std::optional<Task> task_;
  std::shared_ptr<Recording> recording_;
  std::unique_lock<Queue> turn_;
  std::optional<Profile::Span> span_;
  struct {
    bool has_state = false, is_direct = false;
  } step_;
};

// A list or a text that a recorded call takes, for its replay.
template <class T>
std::vector<std::remove_const_t<T>> kept(std::span<T> values) {
  return {values.begin(), values.end()};
}

inline std::string kept(std::string_view text) { return std::string(text); }

template <class T>
std::vector<T> kept(const std::vector<T>& values) {
  return values;
}

}  // namespace graft::routines::pipelines
