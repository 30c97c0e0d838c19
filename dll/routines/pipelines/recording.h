// One thread's calls on one context, as they become a script. Its methods run in a turn of the queue.
#pragma once

#include <map>

#include "routines/pipelines/script.h"

namespace graft::routines::pipelines {

// How a call uses one of its arrays, which may be null.
struct ArrayUse {
  const Array* array;
  bool is_written = false;
};

class Recording {
 public:
  // The calling thread's; null if there is none.
  static std::shared_ptr<Recording> of(const Context& context);

  explicit Recording(Context& context);

  // A call begins, and if it succeeds ends in one of the `add` methods. Meanwhile its formulas are noted.
  void begin_call();
  void note_formula(FunctionRef<void()> run, FunctionRef<Step()> describe);
  void note_wait() { has_waited_ = true; }

  void add_formulas(std::string_view name);
  void add_call(Step step, std::span<const ArrayUse> arrays);
  void add_script(const Script& script);

  Operand operand_of(const Array& array, bool is_read, bool is_written);
  Parameter add_parameter(int symbol, int index, f64 value);
  u64 serial() const { return first_serial_; }

  // The user has its address, so it cannot be an intermediate.
  void pin(const Array& array);

  Array add_argument(const Array& array);
  bool can_be_result(const Array& array) const;
  void add_result(const Array& array) { make_argument(array); }

  Script finish();

 private:
  int block_of(const Array& array);
  void make_argument(const Array& array);
  void add(Step step);
  bool is_made_here(const Array& array) const;

  std::shared_ptr<Context> context_;
  u64 first_serial_;
  Script script_;
  std::map<u64, int> blocks_;         // by their memory's serial
  std::map<int, Array::Watch> made_;  // by block
  std::vector<int> pinned_;

  // Of the call under way.
  std::vector<Step> formulas_;
  i64 jobs_accounted_for_ = 0;
  bool is_in_formula_ = false, has_waited_ = false;
};

// Fails if the calling thread is recording. The message says why, and goes on with the remedy.
void refuse_if_recording(const Context& context, std::string_view remedy);

}  // namespace graft::routines::pipelines
