#include "backend/colour.h"

#include "cuda/colour.h"
#include "gpu/strips.h"

GRAFT_CUDA_MODULE(colour);

namespace graft::gpu {
namespace {

class GpuColours final : public Colours {
 public:
  explicit GpuColours(Device& device) : device_(device) {}

  void convert(const Image& source, const Recolouring& how, const Image& target) override {
    run("convert", {.source = source, .target = target, .how = how});
  }

  void demosaic(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target) override {
    run("demosaic", {.source = source, .target = target, .how = how, .mosaic = mosaic});
  }

 private:
  void run(std::string_view name, const cuda::ColourArguments& arguments) {
    const Image& image = arguments.source;
    const Cost pixel{.operations = 60, .bytes = 8.0 * size_of(image.type)};
    launch_strips(device_, graft_cuda_colour, name, image.type,
                  {image.count, image.rows(), image.columns(), cuda::colour_strip, pixel}, arguments);
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_colour(Device& device) { return std::make_unique<GpuColours>(device); }

}  // namespace graft::gpu
