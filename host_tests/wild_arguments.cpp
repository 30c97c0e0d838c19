// Calls every export with seeded mixtures of valid, null, stale, wrong-kind and random handles, and of ordinary and
// extreme numbers. Pointers are null or valid, since no library can check those.
#include <cfloat>
#include <cstdlib>
#include <list>
#include <random>

#include "support/formula.h"
#include "support/stand_in.h"

using std::vector;

namespace {

class Draw {
 public:
  Draw(Rig& rig, unsigned seed) : random_(seed) {
    const Shape shapes[] = {{},      {0},     {5},        {1, 1},       {3, 3},     {0, 4},
                            {9, 14}, {9, 14}, {9, 14, 3}, {2, 5, 6, 1}, Shape(8, 1)};
    for (const graft_type type : {GRAFT_BOOL, GRAFT_U8, GRAFT_U8, GRAFT_I16, GRAFT_I32, GRAFT_U64, GRAFT_F32, GRAFT_F32,
                                  GRAFT_F64, GRAFT_C64}) {
      for (const Shape& shape : shapes) {
        graft_array array = rig.empty(type, shape);
        OK(graft_array_fill(array, below(4) == 0 ? value<f64>() : below(4)));
        arrays_.push_back(
            shape.size() > 1 && shape[1] > 1 && below(3) == 0 ? slice(array, 1, shape[1] - 1, shape[1], -1) : array);
      }
    }
    others_ = {rig.context(), run(rig, "a + 1", {{"a", 1}})};
    OK(graft_fence_create(rig.context(), reinterpret_cast<graft_fence*>(&others_.emplace_back())));
    OK(graft_array_create_host(rig.context(), GRAFT_U8, nullptr, 0, &arrays_.emplace_back()));
    OK(graft_release(stale_ = slice(arrays_[2], 0, 0, 1)));
  }

  // Frees what the last call made.
  void next_call() {
    for (void* handle : made_) graft_release(handle);
    made_.clear();
    memory_.clear();
    has_out_ = false;
  }

  template <class T>
  T value() {
    if constexpr (std::is_same_v<T, void*>) {
      return wrong_handle(false);
    } else if constexpr (std::is_pointer_v<T>) {
      const int kind = std::is_same_v<T, graft_context> ? 0 : std::is_same_v<T, graft_formula> ? 1 : 2;
      return static_cast<T>(below(20) == 0                   ? wrong_handle(true)
                            : std::is_same_v<T, graft_array> ? pick(arrays_)
                                                             : others_[kind]);
    } else if constexpr (std::is_floating_point_v<T>) {
      return below(4) != 0 ? pick<T>({0, 0.5, 1, 2}) : pick<T>({-1, 1e9, -1e300, DBL_MAX, DBL_MIN, INFINITY, NAN});
    } else {
      using Limits = std::numeric_limits<T>;
      return below(5) != 0 ? pick<T>({0, 1, 1, 2, 3, 4, 8, -1})
                           : pick<T>({-2, 255, 65536, 1 << 30, Limits::max() / 2, Limits::max(), Limits::min()});
    }
  }

  template <class T>
  T constant() {
    return below(20) == 0 ? value<T>() : below(3) == 0 ? below(14) : below(3);
  }

  graft_array optional_array() { return (has_out_ = below(5) == 0) ? value<graft_array>() : nullptr; }
  graft_array* created() { return has_out_ == (below(20) == 0) ? handle_place<graft_array>() : nullptr; }
  const char* string() { return pick<const char*>({nullptr, "", "a", "out", "\xFF("}); }
  static void* pointer() { return nullptr; }
  void* bytes() { return room<char>(); }
  i64 byte_count() { return pick<i64>({0, 0, 1, 9, 126, -1, INT64_MIN}); }
  int length() { return pick<int>({0, 1, 1, 2, 2, 3, 4, 6, 9, -1, INT32_MIN}); }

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

  void* wrong_handle(bool may_be_live) {
    return pick<void*>({nullptr, stale_, this, reinterpret_cast<void*>(std::uintptr_t{random_() | 1 << 30}),
                        may_be_live ? others_[2] : nullptr});
  }

  std::mt19937 random_;
  vector<graft_array> arrays_;
  vector<void*> others_;
  void* stale_ = nullptr;
  std::list<void*> made_;
  std::list<std::array<i64, 32>> memory_;
  bool has_out_ = false;
};

struct Export {
  std::string name;
  graft_status (*call)(Draw&);
};

const Export exports[] = {
#include "generated/exports.inc"
};

void call_every_export(Rig& rig, int rounds) {
  const char* seed = std::getenv("GRAFT_TEST_SEED");
  Draw draw(rig, seed ? std::stoi(seed) : 1);
  int successes = 0;
  for (const auto& [name, call] : exports) {
    if (name == "graft_shutdown" || name == "graft_context_close") continue;
    OK(graft_context_set_budget(rig.context(), 16 << 20));
    OK(graft_context_set_launch_time(rig.context(), 50));
    for (int round = 0; round < rounds; ++round) {
      CAPTURE(name, round);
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
  }
  OK(graft_context_wait(rig.context()));
  CHECK(successes > rounds * 10);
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
    call_every_export(rig, 300);
  }
  check_clean_shutdown(driver);
}
