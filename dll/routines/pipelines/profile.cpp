#include "routines/pipelines/profile.h"

#include "core/error.h"
#include "routines/pipelines/registry.h"

namespace graft::routines::pipelines {
namespace {

constexpr std::size_t most_traced = 50'000, most_rows = 500;

}  // namespace

Profile::Span::Span(Context& context, std::string_view name) : profile_(Registry<Profile>::instance().find(context)) {
  if (!profile_) return;
  entry_ = std::make_unique<Entry>(Entry{.name = std::string(name), .thread = calling_thread()});
  {
    const std::lock_guard lock(profile_->mutex_);
    profile_->total_of(entry_->name);  // so that a pipeline's row comes before those of its steps
  }
  if (context.is_gpu()) entry_->before = context.fence();
  entry_->counts = profile_->counts();
  entry_->host_start = profile_->now();
}

Profile::Span::~Span() {
  if (!profile_) return;
  Entry& entry = *entry_;
  entry.host_time = profile_->now() - entry.host_start;
  const auto [launches, bytes, compilations, waits] = profile_->counts();
  entry.counts = {launches - entry.counts.launches, bytes - entry.counts.bytes,
                  compilations - entry.counts.compilations, waits - entry.counts.waits};
  try {
    if (entry.before) entry.after = profile_->context_->fence();
    const std::lock_guard lock(profile_->mutex_);
    if (profile_->is_finished_) return;
    profile_->unsettled_.push_back(std::move(entry));
    profile_->settle(false);
  } catch (const std::exception&) {  // The call goes unlisted, and the next one reports what is wrong.
  }
}

bool Profile::is_under_way(const Context& context) { return Registry<Profile>::instance().find(context) != nullptr; }

Profile::Profile(Context& context)
    : context_(context.shared_from_this()), first_fence_(context.is_gpu() ? context.fence() : nullptr) {}

f64 Profile::now() const { return std::chrono::duration<f64, std::milli>(Clock::now() - start_).count(); }

Profile::Counts Profile::counts() const {
  return {context_->launches, context_->bytes_copied, context_->compilations, context_->waits};
}

Profile::Entry& Profile::total_of(const std::string& name) {
  const std::string& row = totals_.size() < most_rows || places_.contains(name) ? name : "the others";
  if (!places_.contains(row)) {
    totals_.push_back({.name = row, .calls = 0});
    places_[row] = totals_.size() - 1;
  }
  return totals_[places_[row]];
}

void Profile::settle(bool waits) {
  for (; !unsettled_.empty(); unsettled_.pop_front()) {
    Entry& entry = unsettled_.front();
    if (entry.after && waits) entry.after->wait();
    if (entry.after && !entry.after->passed()) return;
    entry.device_start = entry.after ? entry.before->milliseconds_since(*first_fence_) : entry.host_start;
    entry.device_time = entry.after ? entry.after->milliseconds_since(*entry.before) : entry.host_time;
    entry.before = entry.after = nullptr;
    Entry& total = total_of(entry.name);
    if (entries_.size() < most_traced) entries_.push_back(entry);
    ++total.calls;
    total.host_time += entry.host_time;
    total.device_time += entry.device_time;
    total.counts = {total.counts.launches + entry.counts.launches, total.counts.bytes + entry.counts.bytes,
                    total.counts.compilations + entry.counts.compilations, total.counts.waits + entry.counts.waits};
  }
}

void Profile::finish() {
  const std::lock_guard lock(mutex_);
  is_finished_ = true;
  settle(true);
  first_fence_ = nullptr;
}

std::string Profile::table() const {
  const std::lock_guard lock(mutex_);
  const auto row = [](std::string_view name, auto... cells) {
    return text("{:<38}{:>7}{:>11}{:>11}{:>10}{:>14}{:>14}{:>7}\n", name, cells...);
  };
  std::string lines = row("call", "count", "host ms", "device ms", "launches", "bytes copied", "compilations", "waits");
  for (const Entry& it : totals_) {
    if (it.calls == 0) continue;
    lines += row(it.name.starts_with("step ") ? "  " + it.name : it.name, it.calls, text("{:.3f}", it.host_time),
                 text("{:.3f}", it.device_time), it.counts.launches, it.counts.bytes, it.counts.compilations,
                 it.counts.waits);
  }
  return lines;
}

// The Trace Event format: a process for the host's threads, and one for the device. No name holds the user's text.
std::string Profile::trace() const {
  const std::lock_guard lock(mutex_);
  std::string json = R"({"traceEvents":[{"name":"process_name","ph":"M","pid":1,"args":{"name":"host"}},)"
                     "\n"
                     R"({"name":"process_name","ph":"M","pid":2,"args":{"name":"device"}})";
  for (const Entry& it : entries_) {
    const auto event = [&](int process, u32 thread, f64 start, f64 time) {
      return text(R"(,{}{{"name":"{}","ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f})", '\n', it.name, process,
                  thread, 1000 * start, 1000 * time);
    };
    json += event(1, it.thread, it.host_start, it.host_time);
    json += text(R"(,"args":{{"launches":{},"bytes copied":{},"compilations":{},"waits":{}}}}})", it.counts.launches,
                 it.counts.bytes, it.counts.compilations, it.counts.waits);
    json += event(2, 0, it.device_start, it.device_time) + "}";
  }
  return json + "]}\n";
}

void profile_begin(Context& context) {
  if (!Registry<Profile>::instance().add(std::make_shared<Profile>(context), context))
    fail(Status::recording, "the context has a profile under way already: call graft_profile_end first");
}

std::shared_ptr<Profile> profile_end(Context& context) {
  std::shared_ptr<Profile> profile = Registry<Profile>::instance().take(context);
  if (!profile) fail(Status::recording, "the context has no profile under way: call graft_profile_begin first");
  profile->finish();
  return profile;
}

}  // namespace graft::routines::pipelines
