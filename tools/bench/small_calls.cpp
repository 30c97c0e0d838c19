// small_calls LIBRARY: prints the microseconds that small things take from C, as lines of "name value".
#include <chrono>
#include <filesystem>
#include <functional>
#include <iostream>

#include "graft_loader.h"
// After the loader, which it builds on.
#include "graft.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

namespace {

struct Timed {
  const char* name;
  std::function<void()> call;
  double best = 1e9;
};

// The best of several rounds, since other work on the machine only ever adds time. They take turns, since it drifts.
void report(std::vector<Timed> all, const graft::Context& gpu, int rounds) {
  constexpr int calls = 500;  // Few enough to fit the driver's queue.
  for (int round = 0; round < rounds; ++round) {
    for (Timed& timed : all) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) timed.call();
      gpu.wait();
      const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
      timed.best = std::min(timed.best, taken.count() / calls);
    }
  }
  for (const Timed& timed : all) std::cout << timed.name << ' ' << timed.best << '\n';
}

// The driver alone, launching an empty kernel on the context's stream.
std::function<void()> bare_launch(const graft::Context& gpu) {
#ifdef _WIN32
  void* driver = LoadLibraryW(L"nvcuda.dll");
#else
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
#endif
  const auto function = [&]<class... Arguments>(const char* name, Arguments... /*examples*/) {
    return reinterpret_cast<int (*)(Arguments...)>(graft_loader_find(driver, name));
  };
  const auto call = [&](const char* name, auto... arguments) {
    if (function(name, arguments...)(arguments...) != 0) throw std::runtime_error(name);
  };
  void *context = nullptr, *module = nullptr, *kernel = nullptr, *stream = gpu.stream();
  call("cuDevicePrimaryCtxRetain", &context, static_cast<int>(gpu.device()));
  call("cuCtxSetCurrent", context);
  call("cuModuleLoadData", &module, ".version 6.3\n.target sm_50\n.address_size 64\n.entry empty() { ret; }");
  call("cuModuleGetFunction", &kernel, module, "empty");
  const auto launch = function("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr);
  return [=] { launch(kernel, 1, 1, 1, 256, 1, 1, 0, stream, nullptr, nullptr); };
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("expected LIBRARY");
  const std::filesystem::path library(arguments[1]);
  graft::load(library.native());
  const graft::Context gpu;
  const graft::Array a = gpu.upload(std::vector<float>(1000, 1));
  const graft::Formula formula = gpu.create_formula("b = a * gain + 1");
  formula.set({{"a", a}, {"gain", 2.0}, {"b", gpu.create_array(graft::Type::f32, {1000})}});
  std::vector<Timed> all{{"query", [&] { a.type(); }}, {"formula", [&] { formula.run(); }}};
  // Each step reads its neighbours, so none are fused.
  const graft::Array image = gpu.upload(std::vector<float>(1024, 1)).reshape({32, 32});
  graft::Array smooth;
  const graft::Pipeline pipeline = gpu.record([&] {
    smooth = image;
    for (int step = 0; step < 30; ++step) smooth = smooth.box(3, 3);
  });
  report({{"pipeline", [&] { pipeline.run(); }}}, gpu, 10);
  if (sizeof(void*) == 8 && gpu.device() != graft::Device::cpu) all.push_back({"launch", bare_launch(gpu)});
  report(all, gpu, 60);
  if (formula.get_array("b").to_vector<float>() != std::vector<float>(1000, 3))
    throw std::runtime_error("a wrong result");
  return 0;
} catch (const std::exception& error) {
  std::cerr << "small_calls: " << error.what() << '\n';
  return 1;
}
