#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/generated/contexts.h"
#include "core/generated/library.h"
#include "core/numbers.h"

// The driver's own names, declared here so that launchers need not include cuda.h.
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace graft::gpu {

class Card;
class StagingRing;

struct Properties {
  std::string name;
  i64 memory, multiprocessors, threads_per_multiprocessor;
  i64 compute_capability;  // 86 for 8.6
  i64 clock_khz, memory_bandwidth, l2_cache;
  i64 shared_per_block, shared_per_multiprocessor;
  i64 f64_ratio;
  bool watchdog, tcc;
};

// 0 without a driver.
int card_count();
Properties read_properties(int number);
i64 property(int number, Property property);

// The number of the fastest usable GPU. If there is none, the error gives the cause and the remedy.
int best_card();

using Kernel = CUfunc_st*;

// Frees a driver object, even on a lost device.
struct Release {
  const Card* card = nullptr;
  void operator()(CUevent_st* event) const noexcept;
  void operator()(CUmod_st* module) const noexcept;
  void operator()(CUstream_st* stream) const noexcept;
};
using Event = std::unique_ptr<CUevent_st, Release>;
using Module = std::unique_ptr<CUmod_st, Release>;
using Stream = std::unique_ptr<CUstream_st, Release>;

// One GPU, as all of our contexts on it share it: its primary context, embedded modules and staging ring.
class Card {
 public:
  static std::shared_ptr<Card> open(int number);
  explicit Card(int number);
  ~Card();

  int number() const { return number_; }
  const Properties& properties() const { return properties_; }
  StagingRing& staging() const { return *staging_; }

  // Makes the primary context current for a scope, and leaves the host's own as it was. Fails once the card is lost.
  class Current {
   public:
    explicit Current(const Card& card);
    Current(const Card& card, std::nothrow_t) noexcept;
    ~Current();
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;

   private:
    bool pushed_;
  };

  Event make_event(bool timed) const;
  Stream make_stream() const;

  // An image that the driver refuses fails with `refusal` and the driver's log.
  Module load_module(const void* image, Status refusal) const;

  // Null if there is none. The kernel may use all the shared memory that a block can have.
  Kernel find_kernel(const Module& module, const char* name) const;
  Kernel kernel(const void* image, std::string_view name);

 private:
  struct Embedded {
    Module module;
    std::map<std::string, Kernel, std::less<>> kernels;
  };

  int number_;
  Properties properties_;
  std::unique_ptr<StagingRing> staging_;
  CUctx_st* primary_ = nullptr;
  std::mutex mutex_;
  std::map<const void*, Embedded> embedded_;
};

}  // namespace graft::gpu
