// The kernel of an element-wise formula with transposed inputs. A block takes a tile of the last two axes, and each
// thread a piece of one column. Those inputs are read with neighbouring threads down a column instead, and turned over
// in shared memory, so that every access is to whole cache lines.
#include <bit>

#include "gpu/formulas/body.h"
#include "gpu/formulas/kernel.h"

namespace graft::gpu {
namespace {

// A thread's first element in the tile.
struct Place {
  Reg row, column;
};

class Tile {
 public:
  Tile(Ptx& ptx, const Layout& layout) : ptx_(ptx), layout_(layout), memory_(ptx, layout) {
    corner_ = memory_.coordinates(Group::kept,
                                  memory_.index_parameter(slot::first) + memory_.as_index(ptx.special("%ctaid.x")));
    top_ = corner_[layout.lane_axis()] * layout.tile_rows();
    left_ = corner_.back() * tile_columns;
    const Reg thread = ptx.special("%tid.x");
    own_ = {(thread >> bits_of(tile_columns)) * layout.lanes, thread & (tile_columns - 1)};
    fetched_ = {thread & (layout.tile_rows() - 1), thread >> bits_of(layout.tile_rows())};
  }

  void emit() {
    const Reg rows_left = memory_.index_parameter(slot::inner_size) - top_ - memory_.as_index(own_.row);
    const Reg is_inside = left_ + memory_.as_index(own_.column) < memory_.index_parameter(slot::row_size);
    Pack pack{{}, cast(select(is_inside, min(rows_left, top_.like(layout_.lanes)), top_.like(0)), Type::i32)};
    i64 word = 4;
    for (int stream = 0; stream < std::ssize(layout_.access); ++stream) {
      pack.offsets.push_back(offset_of(stream, own_));
      if (layout_.access[stream] != Access::turned) continue;
      pack.turned[stream] = fetch(stream);
      word = std::max(word, size_of(pack.turned[stream][0][0].type));
    }
    ptx_.line(".shared .align 8 .b8 tile[{}]", word * tile_columns * pitch());
    for (auto& [stream, parts] : pack.turned) {
      for (Lanes& part : parts) part = part.empty() ? part : turned(part);
    }
    Body(ptx_, layout_, layout_.pass.body, {&pack, 1}, layout_.lanes).store(layout_.pass.stores);
  }

 private:
  static int bits_of(unsigned power_of_two) { return std::countr_zero(power_of_two); }

  // Between columns in shared memory. It is odd, so that both directions spread over the banks.
  int pitch() const { return layout_.tile_rows() + 1; }
  int columns_between_fetches() const { return tile_columns / layout_.lanes; }

  // Past the domain's edge, that of the last element inside.
  Reg offset_of(int stream, const Place& place) const {
    std::vector<Reg> along = corner_;
    along[layout_.lane_axis()] = min(top_ + memory_.as_index(place.row), memory_.index_parameter(slot::inner_size) - 1);
    along.back() = min(left_ + memory_.as_index(place.column), memory_.index_parameter(slot::row_size) - 1);
    Reg offset = top_.like(0);
    for (int axis = 0; axis < layout_.kept_rank; ++axis)
      offset = offset + along[axis] * memory_.index_parameter(layout_.stride_slot(stream, Group::kept, axis));
    return offset;
  }

  std::array<Lanes, 2> fetch(int stream) const {
    std::array<Lanes, 2> parts;
    for (int column = 0; column < tile_columns; column += columns_between_fetches()) {
      const std::vector<Reg> element =
          memory_.load_element(stream, offset_of(stream, {fetched_.row, fetched_.column + column}));
      for (std::size_t part = 0; part < element.size(); ++part) parts[part].push_back(element[part]);
    }
    return parts;
  }

  Lanes turned(const Lanes& fetched) const {
    const bool is_boolean = fetched[0].type == Type::boolean;
    const Type type = is_boolean ? Type::i32 : fetched[0].type;
    const i64 size = size_of(type);
    const auto address_of = [&](const Place& place) {
      return ptx_.special("tile") + (place.column * pitch() + place.row) * static_cast<f64>(size);
    };
    const Reg to = address_of(fetched_), from = address_of(own_);
    for (int lane = 0; lane < layout_.lanes; ++lane) {
      ptx_.line("st.shared.{} [{} + {}], {}", suffix_of(type), to.name(),
                size * lane * columns_between_fetches() * pitch(), cast(fetched[lane], type).name());
    }
    ptx_.line("bar.sync 0");
    Lanes lanes;
    for (int lane = 0; lane < layout_.lanes; ++lane) {
      const Reg value =
          ptx_.emit(type, text("ld.shared.{}", suffix_of(type)), text("[{} + {}]", from.name(), size * lane));
      lanes.push_back(is_boolean ? value.like(0) < value : value);
    }
    ptx_.line("bar.sync 0");
    return lanes;
  }

  Ptx& ptx_;
  const Layout& layout_;
  Packs memory_;
  std::vector<Reg> corner_;  // the tile's coordinates; the last two count tiles
  Reg top_, left_;
  Place own_, fetched_;
};

}  // namespace

void emit_tiles(Ptx& ptx, const Layout& layout) { Tile(ptx, layout).emit(); }

}  // namespace graft::gpu
