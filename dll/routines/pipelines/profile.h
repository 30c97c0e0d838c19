// What the calls on a context cost, between graft_profile_begin and graft_profile_end.
#pragma once

#include <chrono>
#include <deque>
#include <map>

#include "backend/context.h"

namespace graft::routines::pipelines {

class Profile {
  using Clock = std::chrono::steady_clock;

  struct Counts {
    i64 launches = 0, bytes = 0, compilations = 0, waits = 0;
  };

  // One call, or the sum of those of one name. Times are in milliseconds.
  struct Entry {
    std::string name;
    u32 thread = 0;
    i64 calls = 1;
    f64 host_start = 0, host_time = 0, device_start = 0, device_time = 0;
    Counts counts;
    std::shared_ptr<Fence> before, after;  // on a GPU, until both have passed
  };

 public:
  // Adds its own lifetime to the context's profile, if there is one.
  class Span {
   public:
    Span(Context& context, std::string_view name);
    ~Span();
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    std::shared_ptr<Profile> profile_;
    std::unique_ptr<Entry> entry_;
  };

  static bool is_under_way(const Context& context);

  explicit Profile(Context& context);
  Context& context() const { return *context_; }

  void finish();
  std::string table() const;
  std::string trace() const;

 private:
  f64 now() const;
  Counts counts() const;
  Entry& total_of(const std::string& name);
  void settle(bool waits);

  std::shared_ptr<Context> context_;
  Clock::time_point start_ = Clock::now();
  std::shared_ptr<Fence> first_fence_;

  mutable std::mutex mutex_;  // for what follows
  std::deque<Entry> unsettled_;
  std::vector<Entry> entries_, totals_;
  std::map<std::string, std::size_t> places_;  // in totals_
  bool is_finished_ = false;
};

void profile_begin(Context& context);
std::shared_ptr<Profile> profile_end(Context& context);

}  // namespace graft::routines::pipelines
