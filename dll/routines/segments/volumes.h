// What the routines for volumes share. The last `axes` axes of an array make one line, image or volume, and those
// before them count a batch.
#pragma once

#include "backend/segments_grid.h"
#include "core/function_ref.h"
#include "routines/array.h"

namespace graft::routines {

void check_real(const View& array, std::string_view argument);
void check_integer(const View& array, std::string_view argument);
void check_same_shape(const View& array, std::string_view argument, const View& model, std::string_view model_name);

// Fails unless it is real, has that many axes, from 1 to 3, and has fewer than 2^31 elements.
void check_volumes(const View& array, i32 axes, std::string_view argument);

// How many coordinates a step may change. That is given as such, as a number of neighbours, or as 0 for all.
i32 checked_connectivity(i32 connectivity, i32 axes);

// For depth, rows and columns, from a list of no value, one, or one for each axis.
std::array<f64, 3> checked_spacing(std::span<const f64> spacing, i32 axes);

// Fails unless the array can take a count or a flag.
void check_counter(const Array& counter, std::string_view argument);

// As (N, D, H, W): a view if the strides allow, as a packed array's always do, and otherwise a copy.
Array as_volumes(const Array& array, i32 axes);
Array as_planes(const Array& array);  // likewise (N, H, W)
VoxelGrid grid_of(const Array& volumes, i32 connectivity);

// Whether sums of its values, times coordinates or themselves, fit i64.
constexpr bool sums_exactly(Type type) { return is_integer(type) && size_of(type) <= 2; }

// A new array of one value.
Array filled_array(Context& context, Type type, const Dims& shape, f64 value);

// Numbers the groups of non-zero voxels in volumes that are not empty, and gives their count in an array. `labels` is
// packed.
Array label_volumes(const Array& volumes, i32 connectivity, const Array& labels);

// Writes whether each voxel of the mask is connected, through the mask, with one where the formula `seeded` holds. That
// may read `seeds[n, z, y, x]`. With `inverted`, writes the opposite.
void mark_connected(const Array& mask, i32 connectivity, std::string_view seeded, const Array* seeds, bool inverted,
                    const Array& target);

// The formulas that term(dz, dy, dx) gives for a voxel's neighbours, joined by an operator.
std::string over_neighbours(i32 axes, i32 connectivity, std::string_view joint,
                            FunctionRef<std::string(int, int, int)> term);

// Calls step(rounds, unfinished), with more rounds each time, until it leaves 0 there. Waits for the device.
void until_finished(Context& context, FunctionRef<void(i64, i32*)> step);

// Calls it once, and copies its flag to the caller's array, if there is one.
void in_rounds(Context& context, i64 rounds, i64 usual_rounds, const Array* unfinished,
               FunctionRef<void(i64, i32*)> step);
void check_rounds(i64 rounds, const Array* unfinished);

}  // namespace graft::routines
