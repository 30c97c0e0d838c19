// Filters work on tiles, copied out of the image as f32 with all that their windows reach. Types, strides and borders
// end here.
#pragma once

#include <vector>

#include "core/function_ref.h"
#include "cpu/filters/rows.h"

namespace graft::cpu {

// A rectangle of results in one image of a batch, and room for the values of one channel.
class Tile {
 public:
  Tile(const FilterPass& pass, i64 image, i64 y, i64 x, i64 rows, i64 columns, i64 pitch);

  i64 rows() const { return rows_; }
  i64 columns() const { return columns_; }

  // The same for the values that are loaded, whose row y starts `y * pitch` values in.
  i64 loaded_rows() const { return rows_ + pass_.window.rows - 1; }
  i64 loaded_columns() const { return columns_ + pass_.window.columns - 1; }

  // How many values a channel needs, with room for the loops of rows.h to run over.
  i64 room() const { return (loaded_rows() + network_rows) * pitch_ + row_step; }

  void load(i64 channel, f32* values) const;
  void store(i64 channel, const f32* results) const;

 private:
  const FilterPass& pass_;
  i64 image_, y_, x_, rows_, columns_, pitch_;
};

// Cuts the images into tiles of at most this size, which threads share.
class Tiling {
 public:
  Tiling(Context& context, const FilterPass& pass, i64 rows, i64 columns);

  i64 pitch() const { return pitch_; }

  // The non-zero weights of a window with this many columns, as offsets from its corner.
  std::vector<Tap> taps(std::span<const f32> weights, i64 columns) const;

  // Calls body(tile, values) with zeroed space for this many times the tile's room.
  void for_each(i64 rooms, FunctionRef<void(const Tile&, f32*)> body) const;

  // Calls filter(tile, values) for each channel of each tile. It leaves its results at the start of `values`' rows.
  void filter_channels(FunctionRef<void(const Tile&, f32*)> filter, i64 rooms = 1) const;

 private:
  i64 count() const;
  Tile tile(i64 number) const;

  Context& context_;
  const FilterPass& pass_;
  i64 rows_, columns_, pitch_;
};

inline Taps all_of(const std::vector<Tap>& taps) { return {taps.data(), std::ssize(taps)}; }

}  // namespace graft::cpu
