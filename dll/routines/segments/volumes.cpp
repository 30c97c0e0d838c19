#include "routines/segments/volumes.h"

#include "core/error.h"
#include "routines/arrays.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {

void check_real(const View& array, std::string_view argument) {
  if (is_complex(array.type)) fail(Status::type, "{} is {}, but must be of a real type", argument, name_of(array.type));
}

void check_integer(const View& array, std::string_view argument) {
  if (!is_integer(array.type)) {
    fail(Status::type, "{} is {}, but must be of an integer type", argument, name_of(array.type));
  }
}

void check_same_shape(const View& array, std::string_view argument, const View& model, std::string_view model_name) {
  check_real(array, argument);
  if (array.shape != model.shape) {
    fail(Status::shape, "{} has shape {}, but must have that of {}, {}", argument, to_text(array.shape), model_name,
         to_text(model.shape));
  }
}

void check_volumes(const View& array, i32 axes, std::string_view argument) {
  check_real(array, argument);
  if (axes < 1 || axes > 3) fail(Status::argument, "axes is {}, but must be from 1 to 3", axes);
  if (array.rank() < axes) {
    fail(Status::shape, "{} has shape {}, but must have at least {} axes", argument, to_text(array.shape), axes);
  }
  if (array.size() > std::numeric_limits<i32>::max()) {
    fail(Status::limit, "{} has shape {}, but must have fewer than 2^31 elements", argument, to_text(array.shape));
  }
}

i32 checked_connectivity(i32 connectivity, i32 axes) {
  if (connectivity >= 0 && connectivity <= axes) return connectivity == 0 ? axes : connectivity;
  if (connectivity == 2 * axes) return 1;
  if (axes > 1 && connectivity == 2 * axes * axes) return 2;
  if (axes == 3 && connectivity == 26) return 3;
  constexpr std::array counts{"2", "4 or 8", "6, 18 or 26"};
  fail(Status::argument, "connectivity is {}, but must be from 1 to {}, or a number of neighbours: {}", connectivity,
       axes, counts[axes - 1]);
}

std::array<f64, 3> checked_spacing(std::span<const f64> spacing, i32 axes) {
  if (spacing.size() > 1 && std::ssize(spacing) != axes) {
    fail(Status::argument, "spacing holds {} numbers, but must hold one, or one for each of {} axes", spacing.size(),
         axes);
  }
  std::array<f64, 3> steps{1, 1, 1};
  for (int axis = 0; axis < axes && !spacing.empty(); ++axis) {
    const f64 step = steps[3 - axes + axis] = spacing[axis % spacing.size()];
    if (!(step > 0) || std::isinf(step)) fail(Status::argument, "spacing has {}, but must be finite and above 0", step);
  }
  return steps;
}

void check_counter(const Array& counter, std::string_view argument) {
  check_integer(counter, argument);
  if (counter.rank() != 0)
    fail(Status::shape, "{} has shape {}, but must have rank 0", argument, to_text(counter.shape));
}

Array as_volumes(const Array& array, i32 axes) {
  Dims shape = array.shape.range(array.rank() - axes, array.rank());
  while (shape.size() < 3) shape.insert(0, 1);
  shape.insert(0, array.shape.range(0, array.rank() - axes).product());
  return reshaped(array, shape);
}

Array as_planes(const Array& array) {
  const Array volumes = as_volumes(array, 2);
  return volumes.with(volumes.selected(1, 0));
}

VoxelGrid grid_of(const Array& volumes, i32 connectivity) {
  return VoxelGrid::of(volumes.shape[0], volumes.shape[1], volumes.shape[2], volumes.shape[3], connectivity);
}

Array filled_array(Context& context, Type type, const Dims& shape, f64 value) {
  Array array(context, type, shape);
  array_fill(array, value);
  return array;
}

std::string over_neighbours(i32 axes, i32 connectivity, std::string_view joint,
                            FunctionRef<std::string(int, int, int)> term) {
  std::string joined;
  for (int place = 0; place < 27; ++place) {
    const int z = place / 9 - 1;
    const int y = place / 3 % 3 - 1;
    const int x = place % 3 - 1;
    if (place == 13 || (z != 0 && axes < 3) || (y != 0 && axes < 2) || z * z + y * y + x * x > connectivity) continue;
    joined += text("{}({})", joined.empty() ? "" : joint, term(z, y, x));
  }
  return joined;
}

void until_finished(Context& context, FunctionRef<void(i64, i32*)> step) {
  const Array unfinished(context, Type::i32, {});
  for (i64 rounds = 8;; rounds = std::min<i64>(2 * rounds, 512)) {
    step(rounds, unfinished.as<i32>());
    if (download_values<i32>(unfinished)[0] == 0) return;
  }
}

void check_rounds(i64 rounds, const Array* unfinished) {
  constexpr i64 most = 16384;
  if (rounds < 0 || rounds > most) {
    fail(rounds < 0 ? Status::argument : Status::limit, "rounds is {}, but must be from 1 to {}, or 0 for the usual",
         rounds, most);
  }
  if (unfinished) check_counter(*unfinished, "unfinished");
}

void in_rounds(Context& context, i64 rounds, i64 usual_rounds, const Array* unfinished,
               FunctionRef<void(i64, i32*)> step) {
  const Array flag(context, Type::i32, {});
  step(rounds > 0 ? rounds : std::min<i64>(usual_rounds, 1024), flag.as<i32>());
  if (unfinished) copy(flag, *unfinished);
}

}  // namespace graft::routines
