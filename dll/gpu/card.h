#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "backend/memory.h"
#include "core/generated/library.h"
#include "gpu/discovery.h"

// The driver's own names, declared here so that launchers need not include cuda.h.
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace graft::gpu {

class Card;
class StagingRing;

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

// One GPU, as all of our contexts on it share it: its primary context, memory, embedded modules and staging ring.
class Card {
 public:
  // A card stays open until close_all(), since making a primary context takes a third of a second.
  static std::shared_ptr<Card> open(int number);
  static void close_all();

  explicit Card(int number);
  ~Card();

  int number() const { return number_; }
  const Properties& properties() const { return properties_; }
  const std::shared_ptr<DeviceMemory>& memory() const { return memory_; }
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

  // Null if the driver refuses.
  std::byte* allocate_pinned(i64 bytes) const;
  void free_pinned(std::byte* memory) const noexcept;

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
  std::shared_ptr<DeviceMemory> memory_ = std::make_shared<DeviceMemory>(properties_.memory);
  std::unique_ptr<StagingRing> staging_;
  int device_ = 0;
  CUctx_st* primary_ = nullptr;
  std::mutex mutex_;
  std::map<const void*, Embedded> embedded_;
};

}  // namespace graft::gpu
