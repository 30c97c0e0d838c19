// The stand-in driver's state, which its entry points share.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "profiles.h"
#include "ptx/launch.h"
#include "stand_in.h"

struct CUstream_st {
  std::deque<std::function<void()>> pending;
  std::int64_t queued = 0, done = 0;
  std::shared_ptr<CUstream> self = std::make_shared<CUstream>(this);  // for events, which may outlive it

  void add(std::function<void()> work);
  void run_until(std::int64_t count);
};

struct CUevent_st {
  std::weak_ptr<CUstream> stream;
  std::int64_t count = 0;

  bool is_done() const;
  void finish() const;
};

struct Source {
  std::string text;
  ptx::Author author;
};

// A kernel's PTX, decoded when it first runs. A queued launch shares it, since its module may be unloaded meanwhile.
struct Code {
  std::shared_ptr<const Source> source;
  ptx::Program program;
};

struct CUfunc_st {
  std::string name;
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Code> code;
  int dynamic_shared = 48 << 10;
};

struct CUmod_st {
  std::shared_ptr<const Source> source;
  std::map<std::string, CUfunc_st> kernels;
};

struct Block {
  std::size_t size;
  std::vector<char> bytes;  // made when they are first touched
};

struct Machine {
  StandInControl control{};
  std::recursive_mutex mutex;
  const Profile* profile = nullptr;
  int retained = 0;
  CUresult fault = CUDA_SUCCESS;  // of a kernel; every later call gives it, until the context is released
  std::set<const void*> objects;
  std::map<CUdeviceptr, Block> blocks;
  CUdeviceptr next_address = 0x7A00000000000000;  // no process can map this
  std::map<const char*, std::size_t> pinned;
};

Machine& machine();

// Records a misuse of the driver, which tests look for.
CUresult breach(const std::string& what, CUresult result = CUDA_ERROR_INVALID_VALUE);

// The last block of device or pinned memory that starts at or before the address.
ptx::Region region_at(ptx::u64 address);

// Checks a launch, and gives what it is to do when its turn comes.
CUresult prepare_launch(CUfunction kernel, const ptx::Launch& shape, void** parameters, std::function<void()>& work);

enum class Needs { nothing, context };
enum class Frees { no, yes };  // a call that frees does so even when it reports a failure

// Every entry point runs inside this.
CUresult enter(const char* call, Needs needs, const std::function<CUresult()>& body, Frees frees = Frees::no);
#define STAND_IN(needs, ...)                               \
  return enter(__func__, Needs::needs, [&]() -> CUresult { \
    __VA_ARGS__;                                           \
    return CUDA_SUCCESS;                                   \
  })
#define STAND_IN_FREES(needs, ...) \
  return enter(                    \
      __func__, Needs::needs,      \
      [&]() -> CUresult {          \
        __VA_ARGS__;               \
        return CUDA_SUCCESS;       \
      },                           \
      Frees::yes)

template <class T>
T* make_object() {
  T* object = new T;
  machine().objects.insert(object);
  ++machine().control.live_objects;
  return object;
}

inline bool is_live(const void* object) { return machine().objects.contains(object); }

template <class T>
CUresult free_object(T* object) {
  if (machine().objects.erase(object) == 0) return breach("freeing an object that is not live");
  --machine().control.live_objects;
  delete object;
  return CUDA_SUCCESS;
}
