// Launches the kernels that share out an image as cuda/strips.h describes.
#pragma once

#include "core/text.h"
#include "core/type.h"
#include "cuda/strips.h"
#include "gpu/device.h"

namespace graft::gpu {

struct Strips {
  i64 images;
  i64 rows;
  i64 columns;  // One for each thread.
  i64 length;
  Cost pixel;
};

// Runs the kernel NAME_TYPE over all the strips, in as many launches as the grid's limits and the time ask for.
template <class Arguments>
void launch_strips(Device& device, const void* module, std::string_view name, Type type, const Strips& strips,
                   Arguments arguments) {
  const Kernel kernel = device.kernel(module, text("{}_{}", name, name_of(type)));
  const i64 across = ceil_div(strips.columns, cuda::strip_threads);
  const i64 down = ceil_div(strips.rows, strips.length);
  const auto pixels = static_cast<f64>(across * cuda::strip_threads * strips.length);
  Cost band_cost = strips.pixel.times(pixels);
  band_cost.threads = static_cast<f64>(across * cuda::strip_threads);
  const i64 bands = device.items_per_launch(band_cost);
  const i64 band_step = std::min(bands, max_grid_yz);
  const i64 image_step = std::clamp<i64>(bands / std::max<i64>(down, 1), 1, max_grid_yz);
  for (i64 image = 0; image < strips.images; image += image_step) {
    for (i64 band = 0; band < down; band += band_step) {
      arguments.origin = {image, static_cast<i32>(band * strips.length)};
      const Extent grid{across, std::min(band_step, down - band), std::min(image_step, strips.images - image)};
      device.launch(kernel, {.grid = grid, .block = {cuda::strip_threads}}, arguments);
      device.end_slice(grid.y * grid.z, band_cost);
    }
  }
}

}  // namespace graft::gpu
