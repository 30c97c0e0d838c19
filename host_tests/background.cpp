// Host arrays, fences, and copies between contexts.
#include <algorithm>

#include "support/formula.h"

using std::vector;

namespace {

template <class T>
struct HostArray {
  HostArray(const Rig& rig, const Shape& shape) {
    OK(graft_array_create_host(rig.context(), type_of<T>, shape.data(), static_cast<int>(shape.size()), &array));
    OK(graft_array_map(array, reinterpret_cast<void**>(&data)));
  }

  graft_array array = nullptr;
  T* data = nullptr;
};

}  // namespace

TEST_CASE("A frame loop on two contexts allocates nothing after its first frames", "[background]") {
  const graft_device device = EACH_DEVICE;
  constexpr int count = 200'000;
  struct Stage {
    Rig rig;
    HostArray<u16> camera{rig, {count}};
    HostArray<f32> screen{rig, {count}};
    graft_array raw = rig.empty(GRAFT_U16, {count}), result = rig.empty(GRAFT_F32, {count});
    graft_formula halve = run(rig, "raw / 2", {{"raw", raw}, {"out", result}});
    graft_fence done = nullptr;
    i64 allocations = rig.usage(GRAFT_USAGE_ALLOCATIONS);
  };
  Stage stages[] = {{Rig(device)}, {Rig(device)}};
  for (int frame = 0; frame < 12; ++frame) {
    Stage& stage = stages[frame % 2];
    if (stage.done) {
      graft_int32 passed = 0;
      OK(graft_fence_wait(stage.done, 60'000, &passed));
      CHECK(passed == 1);
      CHECK(std::count(stage.screen.data, stage.screen.data + count, (frame - 2) / 2.0) == count);
      OK(graft_release(stage.done));
    }
    std::fill_n(stage.camera.data, count, frame);
    OK(graft_copy(stage.camera.array, stage.raw));
    OK(graft_formula_run(stage.halve));
    OK(graft_copy(stage.result, stage.screen.array));
    OK(graft_fence_create(stage.rig.context(), &stage.done));
    CHECK(stage.rig.usage(GRAFT_USAGE_ALLOCATIONS) == stage.allocations);
  }
}

TEST_CASE("Host arrays have views, convert in copies, and outlive their first handle", "[background]") {
  Rig rig(EACH_DEVICE);
  const HostArray<i16> host(rig, {2, 4});
  OK(graft_array_upload(host.array, ramp<i16>(8).data(), 16, nullptr, 0));
  graft_array right = slice(host.array, 1, 2, 2);
  OK(graft_release(host.array));
  void* address = nullptr;
  OK(graft_array_map(right, &address));
  CHECK(address == host.data + 2);

  graft_array reals = rig.empty(GRAFT_F32, {2, 2});
  OK(graft_copy(right, permute(reals, {1, 0})));
  CHECK(values_of<f32>(reals) == vector<f32>{2, 6, 3, 7});
  OK(graft_copy(rig.array<f64>({-1.5, 1e9}), right));
  OK(graft_context_wait(rig.context()));
  CHECK(vector(host.data, host.data + 8) == vector<i16>{0, 1, -2, 32767, 4, 5, -2, 32767});
  FAILS(graft_array_fill(right, 0), GRAFT_ERROR_ARGUMENT, "is a host array");
  FAILS(graft_array_map(reals, &address), GRAFT_ERROR_ARGUMENT, "not a host array");
}

TEST_CASE("A copy between contexts is ordered in both queues", "[background]") {
  Rig from(EACH_DEVICE);
  Rig to(GENERATE(GRAFT_DEVICE_CPU, GRAFT_DEVICE_AUTO));
  graft_array source = from.empty(GRAFT_I32, {300, 500});
  graft_array destination = to.empty(GENERATE(GRAFT_I32, GRAFT_F64), {300, 500});
  run(from, "let s = 0; for k in 0..100 { s = s + (k * x + y) % 2 }; a[y, x] = s * 0 + x", {{"a", source}});
  OK(graft_copy(source, destination));
  OK(graft_array_fill(source, -1));
  CHECK(evaluate<i64>(to, "sum(i32(a))", {{"a", destination}}) == vector<i64>{300 * 499 * 250});
}

TEST_CASE("Fences poll, time out and measure", "[background][heavy]") {
  Rig rig(EACH_DEVICE);
  // A GPU finishes the shortest launches as fast as the host can make them.
  OK(graft_context_set_launch_time(rig.context(), 50));
  graft_formula slow = nullptr;
  OK(make_formula(rig, "let s = 0.5; for k in 0..n { s = sin(s + p) }; a[p] = s",
                  {{"a", rig.empty(GRAFT_F64, {32})}, {"n", 200'000}}, &slow));
  OK(graft_formula_prepare(slow));
  graft_fence start = nullptr;
  graft_fence end = nullptr;
  OK(graft_fence_create(rig.context(), &start));
  // The CPU finishes a call before it returns; a GPU is left with much work that a few threads do in turn.
  for (int times = rig.is_gpu() ? 20 : 1; times > 0; --times) OK(graft_formula_run(slow));
  OK(graft_fence_create(rig.context(), &end));
  graft_int32 passed = -1;
  OK(graft_fence_wait(end, 0.01, &passed));
  CHECK(passed == (rig.is_gpu() ? 0 : 1));
  f64 milliseconds = 0;
  OK(graft_fence_elapsed(start, end, &milliseconds));
  CHECK(milliseconds > 0);
  OK(graft_fence_poll(end, &passed));
  CHECK(passed == 1);
}
