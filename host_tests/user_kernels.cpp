// The caller's own CUDA code.
#include <cstring>

#include "support/formula.h"
#include "support/library.h"

extern "C" const unsigned long long scale_fatbin[], scale_ptx[];
extern "C" const long long scale_fatbin_bytes;

using std::vector;

namespace {

graft_kernel scale_kernel(const Rig& rig, const void* image, i64 bytes) {
  graft_module module = nullptr;
  graft_kernel kernel = nullptr;
  OK(graft_module_load(rig.context(), image, bytes, &module));
  FAILS(graft_kernel_create(module, "Scale", &kernel), GRAFT_ERROR_KERNEL, "no kernel named 'Scale'");
  OK(graft_kernel_create(module, "scale", &kernel));
  OK(graft_release(module));
  OK(graft_kernel_set_number(kernel, 1, GRAFT_F32, 0.5));
  OK(graft_kernel_set_integer(kernel, 2, GRAFT_I64, 3));
  return kernel;
}

graft_status launch(graft_kernel kernel, i64 blocks = 1, i64 threads = 32) {
  return graft_kernel_launch(kernel, &blocks, 1, &threads, 1, 0);
}

}  // namespace

TEST_CASE("A kernel from a fatbin or PTX runs in its context's order", "[kernels]") {
  Rig rig(EACH_DEVICE);
  graft_module module = nullptr;
  if (!rig.is_gpu()) {
    FAILS(graft_module_load(rig.context(), scale_fatbin, scale_fatbin_bytes, &module), GRAFT_ERROR_UNSUPPORTED,
          "on the CPU");
    return;
  }
  const std::string ptx = reinterpret_cast<const char*>(scale_ptx);
  graft_array values = rig.array<f32>({1, 2, 3, 4});
  for (graft_kernel kernel :
       {scale_kernel(rig, scale_fatbin, scale_fatbin_bytes), scale_kernel(rig, ptx.data(), std::ssize(ptx))}) {
    FAILS(launch(kernel), GRAFT_ERROR_KERNEL, "argument 0 of scale has not been set");
    FAILS(graft_kernel_set_array(kernel, 0, slice(values, 0, 0, 2, 2)), GRAFT_ERROR_SHAPE, "not contiguous");
    FAILS(graft_kernel_set_number(kernel, 1, GRAFT_F64, 1), GRAFT_ERROR_KERNEL, "takes 4 bytes, but was given 8");
    FAILS(graft_kernel_set_number(kernel, 1, GRAFT_F16, 1), GRAFT_ERROR_KERNEL, "takes 4 bytes, but was given 2");
    FAILS(graft_kernel_set_integer(kernel, 3, GRAFT_I32, 1), GRAFT_ERROR_KERNEL, "takes 3 arguments");
    OK(graft_kernel_set_array(kernel, 0, values));
    FAILS(launch(kernel, 1, 2048), GRAFT_ERROR_KERNEL, "block is (2048)");
    run(rig, "a = a + 1", {{"a", values}});
    OK(launch(kernel));
  }
  CHECK(values_of<f32>(values) == vector<f32>{1, 1.25, 1.5, 6});

  const std::string broken = ptx + "nonsense;";
  FAILS(graft_module_load(rig.context(), broken.data(), std::ssize(broken), &module), GRAFT_ERROR_KERNEL, "nonsense");
  FAILS(graft_module_load(rig.context(), scale_fatbin, scale_fatbin_bytes / 2, &module), GRAFT_ERROR_KERNEL,
        "cut short");
}

// In a process of its own, since without a helper that is the end of CUDA there.
TEST_CASE("After a kernel faults the host lives, and with a helper it computes again", "[.fault]") {
  graft_context context = nullptr;
  graft_module module = nullptr;
  graft_kernel kernel = nullptr;
  OK(graft_context_create(GRAFT_DEVICE_GPU, &context));
  OK(graft_module_load(context, scale_fatbin, scale_fatbin_bytes, &module));
  OK(graft_kernel_create(module, "scale", &kernel));
  OK(graft_kernel_set_array(kernel, 0, nullptr));
  OK(graft_kernel_set_number(kernel, 1, GRAFT_F32, 2));
  OK(graft_kernel_set_integer(kernel, 2, GRAFT_I64, 1));
  OK(launch(kernel));
  FAILS(graft_context_wait(context), GRAFT_ERROR_DEVICE_LOST, "ILLEGAL_ADDRESS");
  FAILS(launch(kernel), GRAFT_ERROR_DEVICE_LOST, "ILLEGAL_ADDRESS");
  OK(graft_release(kernel));
  OK(graft_context_close(context));
  if (!is_proxy()) FAILS(graft_context_create(GRAFT_DEVICE_GPU, &context), GRAFT_ERROR_DEVICE_LOST, "restart");
  Rig rig(is_proxy() ? GRAFT_DEVICE_GPU : GRAFT_DEVICE_CPU);
  CHECK(evaluate<i64>(rig, "sum(a)", {{"a", rig.array<u8>({1, 2, 3})}}) == vector<i64>{6});
}
