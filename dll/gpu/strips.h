// Launches the kernels that share out an image as cuda/strips.h describes.
#pragma once

#include "core/text.h"
#include "core/type.h"
#include "cuda/strips.h"
#include "gpu/boxes.h"

namespace graft::gpu {

struct Strips {
  i64 images;
  i64 rows;
  i64 columns;  // One for each thread.
  i64 length;
  Cost pixel;  // Its serial part is that of a whole strip.
};

// Runs the kernel NAME_TYPE over all the strips, in as many launches as the grid's limits and the time ask for.
template <class Arguments>
void launch_strips(Device& device, const void* module, std::string_view name, Type type, const Strips& strips,
                   Arguments arguments) {
  const Kernel kernel = device.kernel(module, text("{}_{}", name, name_of(type)));
  const Extent all{ceil_div(strips.columns, cuda::strip_threads), ceil_div(strips.rows, strips.length), strips.images};
  Cost block = strips.pixel.times(static_cast<f64>(cuda::strip_threads * strips.length));
  block.threads = cuda::strip_threads;
  for_each_box(all, box_of(all, device.items_per_launch(block)), [&](const Extent& first, const Extent& grid) {
    arguments.origin = {first.z, static_cast<i32>(first.y * strips.length),
                        static_cast<i32>(first.x * cuda::strip_threads)};
    device.launch(kernel, {.grid = grid, .block = {cuda::strip_threads}}, arguments);
    device.end_slice(blocks_in(grid), block);
  });
}

}  // namespace graft::gpu
