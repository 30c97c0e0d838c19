// Threads and contexts that share a queue, a budget or an array.
#include <atomic>
#include <chrono>
#include <thread>

#include "support/formula.h"
// After the loader, which it builds on.
#include "graft.hpp"

using graft::Array;
using std::vector;

TEST_CASE("A copy from another context comes wholly before or after a call", "[sharing][heavy]") {
  const graft::Context receiver(static_cast<graft::Device>(EACH_DEVICE)), sender(graft::Device::cpu);
  constexpr i64 count = 8 << 20;
  const Array zeros = sender.upload(vector<u8>(count, 0)), ones = sender.upload(vector<u8>(count, 1));
  const Array shared = receiver.upload(vector<u8>(count, 0));
  const std::jthread copying([&](const std::stop_token& stop) {
    for (bool flip = false; !stop.stop_requested(); flip = !flip) {
      (flip ? zeros : ones).copy_to(shared);
      std::this_thread::yield();
    }
  });
  int torn = 0;
  for (int round = 0; round < 30; ++round)
    torn += receiver.evaluate("sum(a)", {{"a", shared}}).scalar<i64>() % count != 0;
  CHECK(torn == 0);
}

TEST_CASE("Two threads can copy between two contexts in opposite directions", "[sharing]") {
  const graft::Context left(static_cast<graft::Device>(EACH_DEVICE)), right(static_cast<graft::Device>(EACH_DEVICE));
  const Array first = left.upload(vector<i32>(1000, 1)), second = right.upload(vector<i32>(1000, 2));
  const auto copy_often = [](const Array& from, const Array& to) {
    for (int round = 0; round < 300; ++round) from.copy_to(to);
  };
  { const std::jthread there(copy_often, first, second), back(copy_often, second, first); }
  CHECK(first.to_vector<i32>() == second.to_vector<i32>());
}

TEST_CASE("Of two threads that together would pass the budget, one is refused", "[sharing]") {
  const Rig rig(EACH_DEVICE);
  const i64 bytes = 64 << 20;
  OK(graft_context_set_budget(rig.context(), 96 << 20));
  constexpr int rounds = 300;
  std::atomic<int> granted = 0, arrived = 0;
  // A std::barrier wakes one of them late and, in MinGW's GCC 12, sometimes never.
  const auto meet = [&](int meeting) {
    for (++arrived; arrived < 2 * meeting;) std::this_thread::yield();
  };
  const auto ask = [&] {
    for (int round = 1; round <= rounds; ++round) {
      meet(2 * round - 1);
      graft_array array = nullptr;
      granted += graft_array_create(rig.context(), GRAFT_U8, &bytes, 1, &array) == GRAFT_OK;
      meet(2 * round);
      graft_release(array);
      graft_context_trim(rig.context());
    }
  };
  { const std::jthread first(ask), second(ask); }
  CHECK(granted == rounds);
}

TEST_CASE("On the CPU a fence is made at once, and passes when another thread's call ends", "[sharing]") {
  const graft::Context cpu(graft::Device::cpu);
  const Array values = cpu.upload(vector<f64>(20'000, 1));
  const graft::Fence start = cpu.create_fence();
  CHECK(start.poll());
  bool was_pending = false;
  for (int attempt = 0; attempt < 20 && !was_pending; ++attempt) {
    std::atomic<bool> returned = false;
    const std::jthread working([&] {
      cpu.evaluate("for k in 0..200 { a = sin(a) }", {{"a", values}});
      returned = true;
    });
    while (!returned && !was_pending) {
      const graft::Fence fence = cpu.create_fence();
      was_pending = !fence.poll();
      if (!was_pending) continue;
      CHECK(start.elapsed(fence) > 0);
      CHECK(fence.poll());
    }
  }
  CHECK(was_pending);
}
