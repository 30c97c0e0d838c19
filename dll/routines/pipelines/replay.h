// A script made ready to run: its steps fused, its intermediates laid out, and on a GPU its launches on tapes.
#pragma once

#include <deque>

#include "routines/formulas/run.h"
#include "routines/pipelines/script.h"

namespace graft::routines::pipelines {

// The methods run in a turn of the queue. After a failure it must not be used again.
class Replay {
 public:
  Replay(Context& context, Workspace& workspace, const Script& script);

  // False if arrays have come to overlap in another way, or the launch time has changed.
  bool suits(const Script& script) const;

  void run(const Script& script);
  std::string explain(const Script& script);

 private:
  struct Place {
    std::ptrdiff_t planned_shift = 0;  // from where the block was recorded to where the steps have it
    std::intptr_t first = 0, end = 0;  // of all that the steps reach, as recorded
    bool is_read = false, is_written = false;
    int last_action = -1;
    Stretch stretch;           // of an intermediate
    std::ptrdiff_t shift = 0;  // from where the steps have it to where it is
  };

  struct Action {
    Step step;
    std::vector<Value> bound, made;
    FormulaRun run;
    std::vector<Stretch> taken;  // by intermediates
    Tape* tape = nullptr;
    int track = 0;
    std::string label;
    f64 seconds = 1;  // that it last took on the CPU
  };

  void survey(const Script& script);
  void lay_out(const Script& script);
  std::vector<i64> overlap_pattern(const Script& script) const;

  void bring_up_to_date(const Script& script);
  void bind(Action& action, const Script& script);
  void perform(Action& action);
  void play();

  Context& context_;
  Workspace& workspace_;
  std::array<Array, 2> unowned_;  // on the device, and on the host
  std::vector<Place> places_;     // by block
  std::vector<int> outside_;      // the blocks that are no intermediates
  std::vector<i64> pattern_;
  std::vector<f64> parameters_;
  f64 launch_seconds_;
  i64 workspace_bytes_ = -1;  // when the steps were last bound
  bool updates_in_place_ = false;
  std::deque<Action> actions_;
  std::vector<std::unique_ptr<Tape>> tapes_;
};

}  // namespace graft::routines::pipelines
