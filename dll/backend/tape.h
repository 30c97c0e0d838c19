#pragma once

#include "core/function_ref.h"
#include "core/numbers.h"

namespace graft {

// The launches of some steps, kept so that they can be queued again. All methods run in a turn of the queue.
class Tape {
 public:
  virtual ~Tape() = default;

  // What `work` would launch becomes that step, in place of what it held. Nothing runs, so the work must not wait.
  virtual void write(int step, FunctionRef<void()> work) = 0;

  virtual void play() = 0;
  virtual void play_step(int step) = 0;

  virtual i64 launches_of(int step) const = 0;
  virtual i64 submissions() = 0;  // the calls to the driver that play() makes
};

}  // namespace graft
