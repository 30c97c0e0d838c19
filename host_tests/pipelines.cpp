// Pipelines through the C ABI, and so over the bridge too. Python's tests compare random ones with plain calls.
#include <atomic>
#include <thread>

#include "support/formula.h"
#include "support/pictures.h"
#include "support/stand_in.h"
// After the loader, which it builds on.
#include "graft.hpp"

using graft::Array;
using graft::Type;
using std::vector;

namespace {

graft::Context context_on(graft_device device) { return graft::Context(static_cast<graft::Device>(device)); }

// Takes a processor many seconds, and a GPU one or two.
graft::Formula long_work(const graft::Context& context, const Array& out, int rounds) {
  graft::Formula formula = context.create_formula("let s = 0.0; for k in 0..rounds { s = sin(s + i) }; out[i] = s");
  formula.set({{"rounds", rounds}, {"out", out}}).prepare();
  return formula;
}

}  // namespace

TEST_CASE("A pipeline reads its inputs afresh, and keeps them alive", "[pipelines]") {
  Rig rig(EACH_DEVICE);
  graft_array x = nullptr, other = nullptr;
  const i64 size = 3;
  OK(graft_array_create(rig.context(), GRAFT_I32, &size, 1, &x));
  OK(graft_array_fill(x, 1));
  OK(graft_record_begin(rig.context()));
  graft_formula twice = run(rig, "2 * x", {{"x", x}});
  graft_array doubled = output(twice);
  graft_pipeline pipeline = nullptr;
  OK(graft_record_end(rig.context(), &pipeline));

  OK(graft_array_fill(x, 4));
  OK(graft_release(twice));
  OK(graft_release(x));
  OK(graft_array_create(rig.context(), GRAFT_I32, &size, 1, &other));
  OK(graft_array_fill(other, 7));
  for (int round = 0; round < 2; ++round) {
    OK(graft_pipeline_run(pipeline));
    CHECK(values_of<i64>(doubled) == vector<i64>{8, 8, 8});
    CHECK(values_of<i32>(other) == vector<i32>{7, 7, 7});
  }
}

TEST_CASE("After its first run a pipeline allocates and compiles nothing, trimmed or not", "[pipelines]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const auto work = [](const Array& frame) {
    const Array spectrum = (frame.median(3, 3).correlate(1, 3, {1, 2, 1}) * 0.5F).fft();
    return (graft::abs(spectrum) + 1).sort().cumulative_sum(0);
  };
  const Array frame = gpu.upload(random_pixels<f32>(6 * 29), {6, 29});
  const Array next = gpu.upload(random_pixels<f32>(6 * 29, 256, 9), {6, 29});
  const vector<f32> expected = work(next).to_vector<f32>();
  Array result;
  const graft::Pipeline pipeline = gpu.record([&] { result = work(frame); });
  pipeline.run();
  gpu.trim();
  const i64 allocations = gpu.usage(graft::Usage::allocations), compilations = gpu.usage(graft::Usage::compilations);
  pipeline.set_array(frame, next);
  pipeline.run();
  CHECK(result.to_vector<f32>() == expected);
  CHECK(gpu.usage(graft::Usage::allocations) == allocations);
  CHECK(gpu.usage(graft::Usage::compilations) == compilations);
}

TEST_CASE("A recording refuses what waits, names the remedy, and goes on", "[pipelines]") {
  const graft::Context gpu = context_on(EACH_DEVICE), other = context_on(GRAFT_DEVICE_CPU);
  const Array mask = gpu.upload<u8>({1, 0, 1, 0}, {1, 4}), count = gpu.create_array(Type::i64, {});
  const Array large = gpu.create_array(Type::u8, {300'000}), elsewhere = other.create_array(Type::u8, {1, 4});
  vector<u8> room(300'000);
  graft_pipeline none = nullptr;
  FAILS(graft_record_end(gpu.handle(), &none), GRAFT_ERROR_RECORDING, "graft_record_begin");
  const graft::Pipeline pipeline = gpu.record([&] {
    graft_array made = nullptr;
    graft_fence fence = nullptr;
    FAILS(graft_label(mask.handle(), 8, nullptr, nullptr, &made), GRAFT_ERROR_RECORDING, "graft_label_fixed");
    FAILS(graft_nonzero(mask.handle(), &made), GRAFT_ERROR_RECORDING, "graft_nonzero_fixed");
    FAILS(graft_array_download(large.handle(), room.data(), 300'000, nullptr, 0), GRAFT_ERROR_RECORDING, "host array");
    FAILS(graft_context_wait(gpu.handle()), GRAFT_ERROR_RECORDING, "after graft_pipeline_run");
    FAILS(graft_fence_create(gpu.handle(), &fence), GRAFT_ERROR_RECORDING, "after graft_pipeline_run");
    FAILS(graft_copy(mask.handle(), elsewhere.handle()), GRAFT_ERROR_RECORDING, "different contexts");
    FAILS(graft_record_begin(gpu.handle()), GRAFT_ERROR_RECORDING, "already");
    mask.label_fixed(count);
  });
  mask.upload<u8>({1, 1, 1, 0});
  pipeline.run();
  CHECK(count.scalar<i64>() == 1);
}

TEST_CASE("Only the recording thread's calls are recorded", "[pipelines]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const Array own = gpu.upload<i32>({0}), others = gpu.upload<i32>({0});
  i32 seen = 0;
  const graft::Pipeline pipeline = gpu.record([&] {
    std::thread([&] { seen = graft::add(others, 1, others).scalar<i32>(); }).join();
    graft::add(own, 1, own);
  });
  pipeline.run();
  CHECK(seen == 1);
  CHECK(others.scalar<i32>() == 1);
  CHECK(own.scalar<i32>() == 2);
}

TEST_CASE("An upload is recorded with its data, and a background copy with its array", "[pipelines][heavy]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const i64 size = GENERATE(100, 20 << 20);
  vector<u8> data(static_cast<std::size_t>(size), 3);
  const Array camera = gpu.create_host_array(Type::u8, {}), screen = gpu.create_host_array(Type::u64, {});
  const Array level = gpu.create_array(Type::u8, {});
  const graft::Pipeline pipeline = gpu.record([&] {
    camera.copy_to(level);
    (gpu.upload(data) * level).sum().copy_to(screen);
  });
  gpu.wait();
  std::ranges::fill(data, 9);
  *static_cast<u8*>(camera.map()) = 5;
  pipeline.run();
  gpu.wait();
  CHECK(*static_cast<u64*>(screen.map()) == static_cast<u64>(15 * size));
}

TEST_CASE("Only a whole recorded array of the same layout can be replaced", "[pipelines]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const Array frames = gpu.upload(ramp<i32>(12), {3, 4}), first = frames.select(0, 0);
  Array total;
  const graft::Pipeline pipeline = gpu.record([&] { total = first.slice(0, 1, 2).sum() + first.sum(); });
  const auto set = [&](const Array& recorded, const Array& replacement) {
    return graft_pipeline_set_array(pipeline.handle(), recorded.handle(), replacement.handle());
  };
  FAILS(set(first, frames.select(1, 0)), GRAFT_ERROR_SHAPE, "shape (3");
  FAILS(set(first, first.convert(Type::f32)), GRAFT_ERROR_TYPE, "f32");
  FAILS(set(first.slice(0, 0, 2), first.slice(0, 2, 2)), GRAFT_ERROR_ARGUMENT, "replace the whole");
  FAILS(set(frames.select(0, 2), first), GRAFT_ERROR_ARGUMENT, "does not use");
  for (const i64 row : {2, 1, 0}) {
    OK(set(first, frames.select(0, row)));
    pipeline.run();
    CHECK(total.scalar<i64>() == 24 * row + 9);
  }
}

TEST_CASE("A pipeline that runs out of memory runs once there is some", "[pipelines][memory]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const Array line = gpu.upload(ramp<f32>(3000));
  Array last;
  const graft::Pipeline pipeline = gpu.record([&] { last = (0 - line).sort().cumulative_sum().max(); });
  last.fill(0);
  gpu.trim();
  gpu.set_budget(gpu.usage(graft::Usage::bytes_in_use) + 1000);
  FAILS(graft_pipeline_run(pipeline.handle()), GRAFT_ERROR_OUT_OF_MEMORY, "budget");
  gpu.set_budget(1 << 30);
  pipeline.run();
  CHECK(last.scalar<f32>() == -2999);
}

TEST_CASE("Closing a context ends its recording and its profile", "[pipelines]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  gpu.record_begin();
  gpu.begin_profile();
  CHECK(gpu.upload<u8>({1}).sum().size() == 1);
  gpu.close();
  const graft::Context next = context_on(GRAFT_DEVICE_CPU);
  CHECK(!next.is_recording());
}

TEST_CASE("A profile's text comes whole, however long", "[pipelines]") {
  const graft::Context gpu = context_on(GRAFT_DEVICE_CPU);
  const Array one = gpu.create_array(Type::u8, {1});
  gpu.begin_profile();
  for (int call = 0; call < 2000; ++call) one.fill(1);
  const graft::Profile profile = gpu.end_profile();
  const std::string trace = profile.trace();
  CHECK(std::ranges::count(trace, '\n') == 4002);
  CHECK(trace.ends_with("]}\n"));
  std::array<char, 16> start{};
  graft_int32 length = 0;
  FAILS(graft_profile_trace(profile.handle(), start.data(), 16, &length), GRAFT_ERROR_BUFFER, "capacity");
  CHECK(start.data() == trace.substr(0, 15));
  CHECK(length == std::ssize(trace));
}

TEST_CASE("Cancelling stops queued work, says so once, and leaves the context usable", "[pipelines][heavy]") {
  const graft::Context gpu = context_on(EACH_DEVICE);
  const bool is_recorded = GENERATE(false, true);
  const Array out = gpu.create_array(Type::f64, {gpu.device() == graft::Device::cpu ? 1 << 20 : 1 << 24});
  const graft::Formula formula = long_work(gpu, out, 20'000);
  gpu.cancel();
  gpu.wait();
  // Recording does the work too, so its length comes from an array.
  const Array rounds = gpu.upload<i32>({1});
  const graft::Formula varied =
      gpu.create_formula("let s = 0.0; for k in 0..rounds[0] max 20000 { s = sin(s + i) }; out[i] = s");
  varied.set({{"rounds", rounds}, {"out", out}});
  const graft::Pipeline pipeline = gpu.record([&] { varied.run(); });
  rounds.fill(20'000);
  out.fill(7);
  gpu.wait();
  CHECK(gpu.progress() == 1);

  std::atomic<bool> has_ended = false;
  std::thread watcher([&] {
    while (!has_ended && !(gpu.progress() > 0 && gpu.progress() < 1)) std::this_thread::yield();
    gpu.cancel();
  });
  graft_status status = is_recorded ? graft_pipeline_run(pipeline.handle()) : graft_formula_run(formula.handle());
  if (status == GRAFT_OK) status = graft_context_wait(gpu.handle());
  has_ended = true;
  watcher.join();
  CHECK(status == GRAFT_ERROR_CANCELLED);
  CHECK(out.select(0, out.size() - 1).scalar<f64>() == 7);
  CHECK((gpu.upload<i32>({20}) + 1).scalar<i32>() == 21);
}

TEST_CASE("A pipeline is one submission, and its nodes follow a new array", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  {
    const graft::Context gpu(graft::Device::gpu);
    const Array frame = gpu.create_array(Type::u8, {64, 64}), next = gpu.create_array(Type::u8, {64, 64});
    Array level;
    const graft::Pipeline pipeline = gpu.record([&] { level = frame.gaussian(2, 2).median(3, 3).otsu(); });
    pipeline.run();
    const StandInControl before = driver;
    const i64 launches = gpu.usage(graft::Usage::launches), submissions = gpu.usage(graft::Usage::submissions);
    pipeline.set_array(frame, next);
    pipeline.run();
    const i64 graphs = driver.graph_launches - before.graph_launches;
    CHECK(graphs == (graft::device_property(graft::Device::gpu, graft::Property::tcc) != 0 ? 0 : 1));
    CHECK(gpu.usage(graft::Usage::launches) - launches > 5);
    CHECK(gpu.usage(graft::Usage::submissions) - submissions ==
          (graphs == 1 ? 1 : gpu.usage(graft::Usage::launches) - launches));
    CHECK(driver.synchronisations == before.synchronisations);
  }
  check_clean_shutdown(driver);
}

TEST_CASE("Cancelled kernels are skipped, but not those that make a plan", "[.stand-in-kernels]") {
  StandInControl& driver = running_stand_in();
  const graft::Context gpu(graft::Device::gpu);
  const Array line = gpu.upload(vector<c64>(12'289, 1)), out = gpu.upload(vector<f64>(64, 7));
  gpu.set_launch_time(0.001);
  driver.holds_work = 1;
  long_work(gpu, gpu.create_array(Type::f64, {512}), 200).run();
  long_work(gpu, out, 200).run();
  gpu.set_launch_time(50);
  line.fft();
  CHECK(gpu.progress() < 1);
  gpu.cancel();
  const Array later = gpu.upload<i32>({20}) + 1;
  driver.holds_work = 0;
  FAILS(graft_context_wait(gpu.handle()), GRAFT_ERROR_CANCELLED, "undefined");
  CHECK(out.to_vector<f64>() == vector<f64>(64, 7));
  CHECK(later.scalar<i32>() == 21);
  CHECK(line.fft().select(0, 0).scalar<c64>().real() == Approx(12'289));
}
