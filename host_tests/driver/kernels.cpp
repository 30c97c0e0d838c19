// The stand-in driver: modules and launches.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "images.h"
#include "machine.h"

namespace {

CUresult load(CUmodule* module, const char* image) {
  if (const CUresult result = check_image(image); result != CUDA_SUCCESS) return result;
  *module = make_object<CUmod_st>();
  (*module)->source = std::make_shared<Source>(is_fatbin(image) ? Source{ptx_of_fatbin(image), ptx::Author::nvcc}
                                                                : Source{image, ptx::Author::emitter});
  return CUDA_SUCCESS;
}

CUresult find_kernel(CUfunction* kernel, CUmodule module, const std::string& name) {
  if (name.empty()) return CUDA_ERROR_INVALID_VALUE;
  const std::string& text = module->source->text;
  if (!text.empty() && text.find(".entry " + name + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  *kernel = &module->kernels.try_emplace(name, CUfunc_st{name, module->source}).first->second;
  return CUDA_SUCCESS;
}

CUresult report(const ptx::Fault& fault) {
  std::fprintf(stderr, "stand-in driver: %s\n", fault.what.c_str());
  return breach(fault.what, static_cast<CUresult>(fault.kind));
}

void run(const Code& code, const ptx::Launch& launch) {
  try {
    if (machine().fault == CUDA_SUCCESS) machine().control.f64_operations += ptx::run(code.program, launch);
  } catch (const ptx::Fault& fault) {
    machine().fault = report(fault);
  }
}

CUresult decode(CUfunc_st& kernel, ptx::Launch launch, void** parameters, std::function<void()>& work) try {
  const auto& [text, author] = *kernel.source;
  if (text.empty()) return report({ptx::Fault::invalid_ptx, "no PTX could be had for kernel " + kernel.name});
  if (!kernel.code) kernel.code = std::make_shared<Code>(Code{kernel.source, ptx::parse(text, kernel.name, author)});
  const ptx::Program& program = kernel.code->program;
  if (launch.block[0] * launch.block[1] * launch.block[2] > program.most_threads)
    return breach("more threads than the kernel may have");
  std::uint64_t fixed_shared = 0;
  for (const ptx::Extent& variable : program.shared) fixed_shared += variable.size;
  if (fixed_shared > 48 << 10 ||
      fixed_shared + launch.dynamic_shared > static_cast<unsigned>(most_shared_bytes(*machine().profile)))
    return breach("more shared memory than the GPU has");
  launch.parameters.resize(ptx::end_of(program.parameters));
  for (const auto& [start, size] : program.parameters) std::memcpy(&launch.parameters[start], *parameters++, size);
  work = [code = kernel.code, launch = std::move(launch)] { run(*code, launch); };
  return CUDA_SUCCESS;
} catch (const ptx::Fault& fault) {
  return report(fault);
}

}  // namespace

CUresult prepare_launch(CUfunction kernel, const ptx::Launch& shape, void** parameters, std::function<void()>& work) {
  const std::array<std::int64_t, 3> grid{shape.grid[0], shape.grid[1], shape.grid[2]};
  std::int64_t threads = std::int64_t{shape.block[0]} * shape.block[1] * shape.block[2];
  if (std::ranges::min(grid) < 1 || grid[0] > 0x7FFFFFFF || std::max(grid[1], grid[2]) > 65535)
    return breach("a grid out of range");
  if (threads < 1 || threads > 1024) return breach("a block out of range");
  if (shape.dynamic_shared > static_cast<unsigned>(kernel->dynamic_shared))
    return breach("more shared memory than the kernel may have");
  StandInControl& control = machine().control;
  threads *= grid[0] * grid[1] * grid[2];
  if (control.most_threads > 0 && threads > control.most_threads) return breach("a launch past the work limit");
  ++control.launches;
  control.threads += threads;
  work = [] {};
  return control.skips_kernels == 0 ? decode(*kernel, shape, parameters, work) : CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/, CUjit_option* /*options*/,
                            void** /*values*/) {
  STAND_IN(context, return load(module, static_cast<const char*>(image)));
}

CUresult cuModuleUnload(CUmodule module) { STAND_IN_FREES(context, return free_object(module)); }

CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule module, const char* name) {
  STAND_IN(context, return find_kernel(kernel, module, name));
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*kernel*/) {
  STAND_IN(context, *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute /*attribute*/, int value) {
  STAND_IN(context, kernel->dynamic_shared = value);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction kernel, int threads, size_t shared) {
  STAND_IN(context, *blocks = std::min<int>(1024 / threads, kernel->dynamic_shared / std::max<int>(shared, 1)));
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void** parameters,
                        void** /*extra*/) {
  const ptx::Launch shape{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, {}, region_at};
  return enter(__func__, Needs::context, [&] {
    if (!is_live(stream)) return breach("a launch on a stream that is not ours");
    std::function<void()> work;
    const CUresult result = prepare_launch(kernel, shape, parameters, work);
    if (result == CUDA_SUCCESS) stream->add(std::move(work));
    return result;
  });
}
