#include "routines/generated/geometry.h"

#include "backend/geometry.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/geometry/wide.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

Dims checked_result_shape(const Array& image, i64 rows, i64 columns) {
  const Image batch = checked_image(image, "image");
  check_sides(batch, "image");
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > longest_image_side) {
    fail(std::min(rows, columns) < 0 ? Status::argument : Status::limit,
         "the result would have {} rows and {} columns, but each must be from 0 to {}", rows, columns,
         longest_image_side);
  }
  return image_shape_like(image, rows, columns, batch.channels);
}

// Shrinking by area through a multiple of the final size changes nothing, and keeps every sum short.
i64 next_area_size(i64 from, i64 to) {
  return from <= to ? from : to * ceil_div(from, to * Geometry::longest_area_step);
}

void resize_into(const Array& source, const Array& target, Interpolation method) {
  if (is_wide(source.type)) return resize_wide(source, method, target);
  source.context().use<Geometry>()->resize(image_of(source), image_of(target), method);
}

Array resize_by_area_in_steps(Array image, i64 rows, i64 columns) {
  for (;;) {
    const Image from = image_of(image);
    const bool is_last =
        from.height <= rows * Geometry::longest_area_step && from.width <= columns * Geometry::longest_area_step;
    Array next(image.context(), floating_of(image.type),
               image_shape_like(image, is_last ? rows : next_area_size(from.height, rows),
                                is_last ? columns : next_area_size(from.width, columns), from.channels));
    resize_into(image, next, Interpolation::area);
    if (is_last) return next;
    image = next;
  }
}

void check_warp_method(Interpolation method) {
  if (method == Interpolation::area)
    fail(Status::argument, "method is area, which only resizes: use nearest, linear, cubic or catmull_rom");
}

// Calls sample(target) unless there is nothing to read or to write.
Array sample_into(const Result& result, const Array& image, f64 fill, FunctionRef<void(const Array&)> sample) {
  if (image.empty()) {
    array_fill(result.target(), fill);
  } else if (!result.target().empty()) {
    sample(result.target());
  }
  return result.finish();
}

Surface surface_of(const Array& pixels, Type own_type, Interpolation method, Border border, f64 fill) {
  return {.pixels = image_of(pixels),
          .border = border,
          .fill = static_cast<f32>(pixel_value(own_type, fill)),
          .keys_a = keys_a(method)};
}

void sample_narrow(const Array& image, const Mapping& mapping, Interpolation method, Border border, f64 fill,
                   const Array& target) {
  in_pixel_type(image, target, [&](const Array& from, const Array& to) {
    image.context().use<Geometry>()->warp(surface_of(from, image.type, method, border, fill), mapping, image_of(to),
                                          method);
  });
}

// Packed f64, of shape (1 or N, 2 or 3, 3).
Array checked_matrices(const Array& matrix, i64 images) {
  const Dims shape = matrix.rank() == 2 ? matrix.expanded(0).shape : matrix.shape;
  if (shape.size() != 3 || (shape[0] != 1 && shape[0] != images) || (shape[1] != 2 && shape[1] != 3) || shape[2] != 3) {
    fail(Status::shape, "matrix has shape {}, but must be (2, 3) or (3, 3), or {} of those: one for each image",
         to_text(matrix.shape), images);
  }
  if (is_complex(matrix.type)) fail(Status::type, "matrix is {}, but must be real", name_of(matrix.type));
  return array_reshape(packed(matrix, Type::f64), shape);
}

void check_map(const Array& map, std::string_view argument) {
  if (map.rank() != 2)
    fail(Status::shape, "{} has shape {}, but a map is (rows, columns)", argument, to_text(map.shape));
  if (is_complex(map.type)) fail(Status::type, "{} is {}, but a map is real", argument, name_of(map.type));
}

}  // namespace

Array resize(const Array& image, i64 rows, i64 columns, Interpolation method, const Array* out) {
  const Dims shape = checked_result_shape(image, rows, columns);
  const Image from = image_of(image);
  if (image.empty() && from.count > 0 && rows > 0 && columns > 0) {
    fail(Status::shape, "image is empty, with shape {}, so the result must be too", to_text(image.shape));
  }
  const Result result(image.context(), out, image.type, shape, {&image}, Result::Layout::packed_rows);
  if (result.target().empty()) return result.finish();
  const i64 step = std::max(ceil_div(from.height, rows), ceil_div(from.width, columns));
  in_pixel_type(image, result.target(), [&](const Array& source, const Array& target) {
    if (method == Interpolation::area && step > Geometry::longest_area_step) {
      convert(resize_by_area_in_steps(source, rows, columns), target.type, &target);
    } else {
      resize_into(source, target, method);
    }
  });
  return result.finish();
}

Array warp(const Array& image, std::span<const f64> matrix, i64 rows, i64 columns, Interpolation method, Border border,
           f64 fill, const Array* out) {
  const Dims shape = checked_result_shape(image, rows, columns);
  check_warp_method(method);
  if (matrix.size() != 6 && matrix.size() != 9) {
    fail(Status::argument, "matrix has {} values, but must have 6 (2 x 3, affine) or 9 (3 x 3, perspective)",
         matrix.size());
  }
  const Result result(image.context(), out, image.type, shape, {&image}, Result::Layout::packed_rows);
  const Mapping mapping = Mapping::of(matrix.data(), static_cast<i32>(matrix.size()), rows, columns);
  return sample_into(result, image, fill, [&](const Array& target) {
    if (is_wide(image.type)) return sample_wide(image, places_of(mapping.matrix, target), method, border, fill, target);
    sample_narrow(image, mapping, method, border, fill, target);
  });
}

Array warp_by(const Array& image, const Array& matrix, i64 rows, i64 columns, Interpolation method, Border border,
              f64 fill, const Array* out) {
  const Dims shape = checked_result_shape(image, rows, columns);
  check_warp_method(method);
  const Array matrices = checked_matrices(matrix, image_of(image).count);
  const Result result(image.context(), out, image.type, shape, {&image, &matrix}, Result::Layout::packed_rows);
  return sample_into(result, image, fill, [&](const Array& target) {
    if (is_wide(image.type)) return sample_wide(image, places_of(matrices, target), method, border, fill, target);
    const WarpMatrices all{
        .values = matrices.as<f64>(), .count = matrices.shape[0], .length = static_cast<i32>(3 * matrices.shape[1])};
    in_pixel_type(image, target, [&](const Array& from, const Array& to) {
      image.context().use<Geometry>()->warp_by(surface_of(from, image.type, method, border, fill), all, image_of(to),
                                               method);
    });
  });
}

Array remap(const Array& image, const Array& row_map, const Array& column_map, Interpolation method, Border border,
            f64 fill, const Array* out) {
  check_map(row_map, "row_map");
  check_map(column_map, "column_map");
  if (column_map.shape != row_map.shape) {
    fail(Status::shape, "column_map has shape {}, but must have row_map's, {}", to_text(column_map.shape),
         to_text(row_map.shape));
  }
  const Dims shape = checked_result_shape(image, row_map.shape[0], row_map.shape[1]);
  check_warp_method(method);
  const Result result(image.context(), out, image.type, shape, {&image, &row_map, &column_map},
                      Result::Layout::packed_rows);
  const bool single = floating_of(row_map.type) == Type::f32 && floating_of(column_map.type) == Type::f32;
  const Array rows = packed(row_map, single ? Type::f32 : Type::f64);
  const Array columns = packed(column_map, rows.type);
  const Mapping mapping{.kind = single ? Mapping::Kind::f32_maps : Mapping::Kind::f64_maps,
                        .row_map = image_of(rows),
                        .column_map = image_of(columns)};
  return sample_into(result, image, fill, [&](const Array& target) {
    if (is_wide(image.type)) return sample_wide(image, {rows, columns}, method, border, fill, target);
    sample_narrow(image, mapping, method, border, fill, target);
  });
}

}  // namespace graft::routines
