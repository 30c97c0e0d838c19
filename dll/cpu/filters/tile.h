// Filters work on tiles, copied out of the image as f32 or as keys, with all that their windows reach. Types, strides
// and borders end here.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/function_ref.h"
#include "cpu/filters/rows.h"

namespace graft::cpu {

// Channels that lie side by side in both images are best filtered so, as one longer row.
enum class Channels { apart, together };

// A rectangle of results in one image of a batch, and room for the values of one plane: a channel, or all of them.
template <class Value>
class Tile {
 public:
  struct Place {
    i64 image, y, x, rows, columns;
  };
  Tile(const FilterPass& pass, const Place& place, i64 channels, i64 pitch)
      : pass_(pass), place_(place), channels_(channels), pitch_(pitch) {}

  i64 rows() const { return place_.rows; }
  i64 columns() const { return place_.columns; }
  i64 row_length() const { return columns() * channels_; }

  // The same for the values that are loaded, whose row y starts `y * pitch` values in.
  i64 loaded_rows() const { return rows() + pass_.window.rows - 1; }
  i64 loaded_columns() const { return columns() + pass_.window.columns - 1; }

  // How many values a plane needs, with room for the loops of rows.h to run over.
  i64 room() const { return (loaded_rows() + network_rows) * pitch_ + row_step<Value>; }

  void load(i64 plane, Value* values) const;
  void store(i64 plane, const Value* results) const;

 private:
  const FilterPass& pass_;
  Place place_;
  i64 channels_, pitch_;
};

// Cuts the images into tiles of at most so many rows and columns, which threads share.
template <class Value>
class Tiling {
 public:
  using Body = FunctionRef<void(const Tile<Value>&, Value*)>;

  Tiling(Context& context, const FilterPass& pass, i64 rows, i64 columns, Channels channels);

  i64 pitch() const { return pitch_; }
  i64 channels() const { return channels_; }  // of a plane
  i64 planes() const { return pass_.in.channels / channels_; }

  // The non-zero weights of a window with this many columns, as offsets from its corner.
  std::vector<Tap> taps(std::span<const f32> weights, i64 columns) const;

  // Calls body(tile, values) with zeroed space for this many times the tile's room.
  void for_each(i64 rooms, Body body) const;

  // Calls filter(tile, values) for each plane of each tile. It leaves its results at the start of `values`' rows.
  void filter_planes(Body filter, i64 rooms = 1) const;

 private:
  i64 count() const;
  Tile<Value> tile(i64 number) const;

  Context& context_;
  const FilterPass& pass_;
  i64 channels_, rows_, columns_, pitch_;
};

// Calls body(Value{}) with the narrowest type that keeps the order of the pass's values.
template <class Body>
void with_key_type(const FilterPass& pass, Body body) {
  if (pass.in.type != pass.out.type || pass.in.type == Type::f32 || std::isnan(pass.window.fill)) return body(f32{});
  return size_of(pass.in.type) == 1 ? body(u8{}) : body(i16{});
}

// The pixel that stands for the fill, in its first bytes. It must not be NaN.
std::array<std::byte, 4> fill_pixel(const FilterPass& pass);

inline Taps all_of(const std::vector<Tap>& taps) { return {taps.data(), std::ssize(taps)}; }

}  // namespace graft::cpu
