// Calls every export with seeded mixtures of valid, null, stale, wrong-kind and random handles, and of ordinary and
// extreme numbers. Pointers are null or valid, since no library can check those. Each export must also succeed a few
// times, or only its first checks would have been tried.
#include <cfloat>
#include <cstdlib>
#include <cstring>
#include <list>
#include <random>
#include <tuple>

#include "support/formula.h"
#include "support/stand_in.h"

using std::vector;

namespace {

constexpr char idle_kernel[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry a(.param .u64 p) { ret; }";

class Draw {
 public:
  Draw(Rig& rig, unsigned seed) : random_(seed) {
    const Shape shapes[] = {{},      {0},     {5},        {1, 1},       {3, 3},     {0, 4},
                            {9, 14}, {9, 14}, {9, 14, 3}, {2, 5, 6, 1}, Shape(8, 1)};
    for (const graft_type type : {GRAFT_BOOL, GRAFT_U8, GRAFT_U8, GRAFT_I16, GRAFT_I32, GRAFT_U64, GRAFT_F16, GRAFT_F32,
                                  GRAFT_F32, GRAFT_F64, GRAFT_C64}) {
      for (const Shape& shape : shapes) {
        graft_array array = rig.empty(type, shape);
        OK(graft_array_fill(array, below(4) == 0 ? value<f64>() : below(4)));
        arrays_.push_back(
            shape.size() > 1 && shape[1] > 1 && below(3) == 0 ? slice(array, 1, shape[1] - 1, shape[1], -1) : array);
      }
    }
    for (int copy = 0; copy < 8; ++copy) arrays_.push_back(rig.array(vector<f32>{1, 1, 2, 9, 7, 3}, {3, 2}));  // points
    one<graft_context>() = rig.context();
    OK(graft_fence_create(rig.context(), &one<graft_fence>()));
    if (rig.is_gpu()) {
      OK(graft_module_load(rig.context(), idle_kernel, sizeof idle_kernel, &one<graft_module>()));
      renew_kernel();
    }
    if (!is_proxy()) OK(graft_array_address(rig.empty(GRAFT_F64, {1024}), &device_memory_));
    OK(graft_array_create_host(rig.context(), GRAFT_U8, nullptr, 0, &arrays_.emplace_back()));
    OK(graft_release(stale_ = slice(arrays_[2], 0, 0, 1)));
  }

  // Earlier calls leave bindings with which it could never run.
  void renew_formula(Rig& rig) { one<graft_formula>() = run(rig, "a + 1", {{"a", 1}}); }

  // A profile, and a pipeline that uses all the ordinary arrays.
  void renew_recordings(Rig& rig) {
    graft_profile_begin(rig.context());
    OK(graft_profile_end(rig.context(), &one<graft_profile>()));
    OK(graft_record_begin(rig.context()));
    for (std::size_t at = 1; at + 1 < arrays_.size(); ++at) OK(graft_copy(arrays_[at], arrays_[at]));
    OK(graft_record_end(rig.context(), &one<graft_pipeline>()));
  }

  // An older driver cannot refuse a wrong index, and the gap before such an argument would fail every launch.
  void renew_kernel() {
    OK(graft_kernel_create(one<graft_module>(), "a", &one<graft_kernel>()));
    OK(graft_kernel_set_integer(one<graft_kernel>(), 0, GRAFT_I64, 0));
  }

  // A flat image has no edges to make a model of.
  void renew_shape_model(Rig& rig) {
    vector<u8> pixels(i64{9} * 14);
    for (int at = 0; at < std::ssize(pixels); ++at) pixels[at] = at % 14 < 7 ? 0 : 200;
    for (int copy = 0; copy < 8; ++copy) arrays_.push_back(rig.array(pixels, {9, 14}));
    OK(graft_shape_model_create(arrays_.back(), nullptr, 0, 0, 1, 1, 1, &one<graft_shape_model>()));
  }

  // A grid of billions of blocks is valid, and would run for hours.
  void allow_large_sizes(bool allowed) { large_sizes_ = allowed; }

  // Frees what the last call made.
  void next_call() {
    for (void* handle : made_) graft_release(handle);
    made_.clear();
    memory_.clear();
    has_out_ = false;
    last_array_ = nullptr;
  }

  template <class T>
  T value() {
    if constexpr (std::is_same_v<T, void*>) {
      return wrong_handle(false);
    } else if constexpr (std::is_same_v<T, graft_array>) {
      if (!last_array_ || below(3) != 0) last_array_ = pick(arrays_);
      return below(20) == 0 ? static_cast<T>(wrong_handle(true)) : last_array_;
    } else if constexpr (std::is_pointer_v<T>) {
      return below(20) == 0 ? static_cast<T>(wrong_handle(true)) : one<T>();
    } else if constexpr (std::is_floating_point_v<T>) {
      return below(4) != 0 ? pick<T>({0, 0.5, 1, 2}) : pick<T>({-1, 1e9, -1e300, DBL_MAX, DBL_MIN, INFINITY, NAN});
    } else {
      using Limits = std::numeric_limits<T>;
      if (below(5) != 0) return pick<T>({0, 1, 1, 2, 3, 4, 8, -1});
      if (large_sizes_ && below(7) < 3) return pick<T>({255, 65536, 1 << 30});
      return pick<T>({-2, Limits::max() / 2, Limits::max(), Limits::min()});
    }
  }

  template <class T>
  T constant() {
    return below(20) == 0 ? value<T>() : below(3) == 0 ? below(GRAFT_F16 + 1) : below(3);
  }

  graft_array optional_array() { return (has_out_ = below(5) == 0) ? value<graft_array>() : nullptr; }
  graft_array* created() { return has_out_ == (below(20) == 0) ? handle_place<graft_array>() : nullptr; }
  const char* string() { return pick<const char*>({nullptr, "", "a", "add", "out", "\xFF("}); }
  void* pointer() { return pick<void*>({nullptr, device_memory_, room<char>()}); }
  i64 byte_count() { return pick<i64>({0, 0, 1, 8, 9, 126, sizeof idle_kernel, -1, INT64_MIN}); }
  int length() { return pick<int>({0, 1, 1, 2, 2, 3, 4, 6, 9, -1, INT32_MIN}); }

  void* bytes() {
    char* memory = room<char>();
    return memory && below(4) == 0 ? std::memcpy(memory, idle_kernel, sizeof idle_kernel) : memory;
  }

  template <class T>
  T* room() {
    return below(30) == 0 ? nullptr : reinterpret_cast<T*>(memory_.emplace_back().data());
  }

  template <class T>
  T* handle_place() {
    return below(30) == 0 ? nullptr : reinterpret_cast<T*>(&made_.emplace_back());
  }

  template <class T>
  const T* list() {
    T* values = room<T>();
    for (int at = 0; values && at < 9; ++at) values[at] = value<T>();
    return values;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  template <class T>
  T pick(const vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  template <class Handle>
  Handle& one() {
    return std::get<Handle>(others_);
  }

  void* wrong_handle(bool may_be_live) {
    return pick<void*>({nullptr, stale_, this, reinterpret_cast<void*>(std::uintptr_t{random_() | 1 << 30}),
                        may_be_live ? one<graft_fence>() : nullptr});
  }

  std::mt19937 random_;
  vector<graft_array> arrays_;
  std::tuple<graft_context, graft_formula, graft_fence, graft_module, graft_kernel, graft_pipeline, graft_profile,
             graft_shape_model>
      others_;
  graft_array last_array_ = nullptr;
  void* device_memory_ = nullptr;
  void* stale_ = nullptr;
  std::list<void*> made_;
  std::list<std::array<i64, 32>> memory_;
  bool has_out_ = false, large_sizes_ = true;
};

struct Export {
  std::string name;
  graft_status (*call)(Draw&);
};

const Export exports[] = {
#include "generated/exports.inc"
};

bool can_succeed(const std::string& name, const Rig& rig) {
  const bool needs_cuda =
      name == "graft_context_stream" || name == "graft_module_load" || name.starts_with("graft_kernel_");
  const bool has_address =
      name == "graft_context_stream" || name == "graft_array_address" || name.starts_with("graft_array_wrap");
  return (rig.is_gpu() || !needs_cuda) && (!is_proxy() || !has_address);
}

// Some exports succeed only while a recording or a profile is under way, and some only while none is. Every other
// export is recorded in some of its rounds, and replayed.
void prepare_for(const std::string& name, const Rig& rig, int round) {
  graft_pipeline pipeline = nullptr;
  graft_profile profile = nullptr;
  if (graft_record_end(rig.context(), &pipeline) == GRAFT_OK) {
    const graft_status status = graft_pipeline_apply(pipeline, nullptr, 0, nullptr, 0);
    if (status == GRAFT_ERROR_INTERNAL || status == GRAFT_ERROR_DRIVER) FAIL(last_error());
    OK(graft_release(pipeline));
  }
  if (name.starts_with("graft_profile_") && graft_profile_end(rig.context(), &profile) == GRAFT_OK)
    OK(graft_release(profile));
  if (name == "graft_profile_end") OK(graft_profile_begin(rig.context()));
  if (round % (name.starts_with("graft_record_") ? 2 : 4) == 1) OK(graft_record_begin(rig.context()));
}

void call_every_export(Rig& rig, int rounds, bool runs_kernels = true) {
  constexpr int most_rounds = 500'000;
  const char* seed = std::getenv("GRAFT_TEST_SEED");
  Draw draw(rig, seed ? std::stoi(seed) : 1);
  for (const auto& [name, call] : exports) {
    if (name == "graft_shutdown" || name == "graft_context_close") continue;
    if (!runs_kernels && name.starts_with("graft_shape_model_")) continue;  // A model needs the edges that they find.
    OK(graft_context_set_budget(rig.context(), 16 << 20));
    OK(graft_context_set_launch_time(rig.context(), 50));
    draw.renew_recordings(rig);
    graft_context_wait(rig.context());  // which reports a cancel
    draw.renew_formula(rig);
    draw.allow_large_sizes(name != "graft_kernel_launch");
    if (name == "graft_kernel_launch" && rig.is_gpu()) draw.renew_kernel();
    if (name.starts_with("graft_shape_model_")) draw.renew_shape_model(rig);
    const int wanted = can_succeed(name, rig) ? std::min(rounds / 10, 10) : 0;
    int successes = 0;
    for (int round = 0; round < rounds || (successes < wanted && round < most_rounds); ++round) {
      CAPTURE(name, round);
      prepare_for(name, rig, round);
      const graft_status status = call(draw);
      successes += status == GRAFT_OK;
      if (status != GRAFT_OK && name != "graft_last_error") {
        const std::string message = last_error();
        if (!message.starts_with(name + ": ") || status == GRAFT_ERROR_INTERNAL || status == GRAFT_ERROR_DRIVER ||
            status == GRAFT_ERROR_DEVICE_LOST)
          FAIL(message);
      }
      draw.next_call();
    }
    prepare_for("", rig, 0);
    CAPTURE(name);
    CHECK(successes >= wanted);
  }
  OK(graft_context_wait(rig.context()));
}

}  // namespace

TEST_CASE("Every export survives wild arguments", "[wild]") {
  Rig rig(EACH_DEVICE);
  call_every_export(rig, rig.is_gpu() ? 12 : 100);
}

TEST_CASE("Every export survives many wild arguments", "[.wilder]") {
  Rig rig(GRAFT_DEVICE_CPU);
  call_every_export(rig, 2000);
}

TEST_CASE("Wild arguments never break the driver's rules", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  {
    Rig rig(GRAFT_DEVICE_GPU, Rig::Bands::unchecked);
    call_every_export(rig, 300, false);
  }
  check_clean_shutdown(driver);
}
