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

// Whether fixed point holds every position, with a rounding error that stays below 2^-18 pixel as it adds up.
bool suits_fixed_point(std::span<const f64, 9> m, i64 rows, i64 columns) {
  const auto in_range = [&](int first) {
    return std::abs(m[first]) * rows + std::abs(m[first + 1]) * columns + std::abs(m[first + 2]) < Position::farthest;
  };
  return m[6] == 0 && m[7] == 0 && m[8] == 1 && in_range(0) && in_range(3) && rows + columns <= 1 << 15;
}

Mapping mapping_of(std::span<const f64, 9> matrix, i64 rows, i64 columns) {
  Mapping mapping{.kind = Mapping::Kind::projective};
  std::ranges::copy(matrix, mapping.matrix);
  if (suits_fixed_point(matrix, rows, columns)) {
    const auto column = [&](int index) {
      return Position{std::llround(matrix[index] * Position::unit), std::llround(matrix[index + 3] * Position::unit)};
    };
    mapping = {.kind = Mapping::Kind::affine, .origin = column(2), .down = column(0), .across = column(1)};
  }
  return mapping;
}

void check_warp_method(Interpolation method) {
  if (method == Interpolation::area)
    fail(Status::argument, "method is area, which only resizes: use nearest, linear or cubic");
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

void sample_narrow(const Array& image, const Mapping& mapping, Interpolation method, Border border, f64 fill,
                   const Array& target) {
  const auto outside = static_cast<f32>(pixel_value(image.type, fill));
  in_pixel_type(image, target, [&](const Array& from, const Array& to) {
    image.context().use<Geometry>()->warp({image_of(from), border, outside}, mapping, image_of(to), method);
  });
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
  std::array<f64, 9> full{0, 0, 0, 0, 0, 0, 0, 0, 1};
  std::ranges::copy(matrix, full.begin());
  return sample_into(result, image, fill, [&](const Array& target) {
    if (is_wide(image.type)) return sample_wide(image, places_of(full, target), method, border, fill, target);
    sample_narrow(image, mapping_of(full, rows, columns), method, border, fill, target);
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
