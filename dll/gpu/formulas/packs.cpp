#include "gpu/formulas/packs.h"

namespace graft::gpu {
namespace {

// How neighbouring elements travel: as a vector of words, or as a single short one.
struct Words {
  Words(Type element, i64 parts)
      : bytes(std::min(std::max<i64>(size_of(part_of(element)), 4), parts * size_of(part_of(element)))),
        count(parts * size_of(part_of(element)) / bytes),
        type(bytes == 8 ? Type::i64 : Type::i32) {}

  std::string suffix() const { return text("{}.u{}", count == 1 ? "" : text(".v{}", count), 8 * bytes); }

  i64 bytes, count;
  Type type;
};

std::string vector_of(const std::vector<Reg>& words) {
  std::string names;
  for (const Reg& word : words) names += (names.empty() ? "" : ", ") + word.name();
  return words.size() == 1 ? names : "{" + names + "}";
}

std::string guard(Reg condition) { return condition ? "@" + condition.name() + " " : ""; }

}  // namespace

Reg Packs::parameter(int slot, Type type, int byte) const {
  if (type == Type::boolean) return ptx_.constant(Type::i32, 0) < parameter(slot, Type::i32);
  if (slot < slot::parameter_space)
    return ptx_.emit(type, text("ld.param.{}", suffix_of(type)), text("[slots + {}]", 8 * slot + byte));
  const Reg rest = parameter(slot::overflow, Type::u64);
  return ptx_.emit(type, text("ld.global.nc.{}", suffix_of(type)),
                   text("[{} + {}]", rest.name(), 8 * (slot - slot::parameter_space) + byte));
}

Reg Packs::address(Reg base, Reg offset, i64 size) const {
  return ptx_.emit(Type::u64, offset.type == Type::i32 ? "mad.wide.s32" : "mad.lo.s64",
                   text("{}, {}, {}", offset.name(), size, base.name()));
}

Reg Packs::quotient(Reg dividend, int size_slot) const {
  if (layout_.pass.wide) return dividend / index_parameter(size_slot);
  const Reg upper = ptx_.apply(formula::Op::multiply_high, dividend, parameter(size_slot + 1, Type::i32));
  return (upper + dividend) >> parameter(size_slot + 1, Type::i32, 4);
}

std::vector<Reg> Packs::coordinates(Group group, Reg number) const {
  std::vector<Reg> along(layout_.rank(group), number);
  for (int axis = layout_.rank(group) - 1; axis > 0; --axis) {
    along[axis - 1] = quotient(along[axis], layout_.size_slot(group, axis));
    along[axis] = along[axis] - along[axis - 1] * index_parameter(layout_.size_slot(group, axis));
  }
  return along;
}

Pack Packs::locate(Group group, Reg number, Reg end, const Pack* within) const {
  const Reg zero = ptx_.constant(Type::i32, 0);
  Pack pack = within ? *within : Pack{std::vector(layout_.access.size(), number.like(0)), zero.like(layout_.lanes)};
  pack.count = select(number < end, pack.count, zero);
  const std::vector<Reg> along = coordinates(group, min(number, end - 1));
  for (int axis = layout_.rank(group) - 1; axis >= 0; --axis) {
    Reg at = along[axis];
    const bool has_lanes = group == layout_.inner() && axis == layout_.lane_axis();
    if (has_lanes && layout_.lanes > 1) {
      at = at * layout_.lanes;
      pack.count = cast(min(cast(pack.count, at.type), index_parameter(slot::inner_size) - at), Type::i32);
    }
    for (int stream = 0; stream < std::ssize(pack.offsets); ++stream) {
      const Access access = has_lanes ? layout_.access[stream] : Access::strided;
      if (access == Access::same) continue;
      pack.offsets[stream] =
          pack.offsets[stream] +
          (access == Access::packed ? at : at * index_parameter(layout_.stride_slot(stream, group, axis)));
    }
  }
  return pack;
}

Reg Packs::lane_offset(int stream, const Pack& pack, int lane) const {
  if (lane == 0 || layout_.access[stream] == Access::same) return pack.offsets[stream];
  if (layout_.access[stream] == Access::packed) return pack.offsets[stream] + lane;
  return pack.offsets[stream] +
         index_parameter(layout_.stride_slot(stream, layout_.inner(), layout_.lane_axis())) * lane;
}

Reg Packs::lane_address(int stream, const Pack& pack, int lane) const {
  return address(parameter(layout_.address_slot(stream), Type::u64), lane_offset(stream, pack, lane),
                 size_of(layout_.pass.streams[stream].type));
}

// The parts of `count` neighbouring elements, in one access; zeros unless the condition holds.
std::vector<Reg> Packs::load_elements(Type type, Reg address, int count, Reg condition, const char* cache) const {
  const i64 parts = count * formula::part_count(type);
  const Words form(type, parts);
  std::vector<Reg> words;
  for (i64 word = 0; word < form.count; ++word)
    words.push_back(condition ? ptx_.bits(form.type, 0) : ptx_.fresh(form.type));
  ptx_.line("{}ld.global{}{} {}, [{}]", guard(condition), cache, form.suffix(), vector_of(words), address.name());

  const i64 size = size_of(part_of(type));
  std::vector<Reg> values;
  for (i64 part = 0; part < parts; ++part) {
    Reg value = words[part * size / form.bytes];
    if (size < 4 && (parts > 1 || is_signed(type))) {
      value = ptx_.emit(Type::i32, is_signed(type) ? "bfe.s32" : "bfe.u32",
                        text("{}, {}, {}", value.name(), part * size % 4 * 8, size * 8));
    }
    if (type == Type::boolean) value = value.like(0) < value;
    if (type == Type::f16) value = ptx_.from_f16(value);
    if (type == Type::u32) value = ptx_.emit(Type::i64, "cvt.u64.u32", value.name());
    value.type = formula::machine_type(type);
    values.push_back(value);
  }
  return values;
}

void Packs::store_elements(Type type, Reg address, std::vector<Reg> parts, Reg condition) const {
  const Words form(type, std::ssize(parts));
  const i64 size = size_of(part_of(type));
  std::vector<Reg> words;
  for (i64 part = 0; part < std::ssize(parts); ++part) {
    Reg value = type == Type::boolean || type == Type::u32 ? cast(parts[part], Type::i32) : parts[part];
    if (type == Type::f16) value = ptx_.to_f16(value);
    if (const i64 byte = part * size % form.bytes; byte == 0) {
      words.push_back(value);
    } else {
      // Each digit of the selector picks a byte: 0 to 3 from the word so far, 4 and 5 from the new value.
      const int selector = size == 2 ? 0x5410 : 0x3210 + ((4 - static_cast<int>(byte)) << 4 * byte);
      words.back() = ptx_.emit(Type::i32, "prmt.b32", text("{}, {}, {}", words.back().name(), value.name(), selector));
    }
  }
  ptx_.line("{}st.global{} [{}], {}", guard(condition), form.suffix(), address.name(), vector_of(words));
}

std::vector<Reg> Packs::load_element(int stream, Reg offset) const {
  const Type type = layout_.pass.streams[stream].type;
  return load_elements(type, address(parameter(layout_.address_slot(stream), Type::u64), offset, size_of(type)), 1, {},
                       "");
}

std::array<Lanes, 2> Packs::load(int stream, const Pack& pack) const {
  const Type type = layout_.pass.streams[stream].type;
  const Access access = layout_.access[stream];
  if (access == Access::turned) return pack.turned.at(stream);
  const int parts = formula::part_count(type);
  std::array<Lanes, 2> lanes;
  const auto add = [&](const std::vector<Reg>& values) {
    for (std::size_t at = 0; at < values.size(); ++at) lanes[at % parts].push_back(values[at]);
  };
  if (!layout_.pass.streams[stream].is_memory()) {
    for (int lane = 0; lane < layout_.lanes; ++lane) add({lane_offset(stream, pack, lane)});
  } else if (access == Access::packed) {
    // A row's last pack is read whole. It is aligned, so it stays within 16 bytes of memory that the array is in.
    add(load_elements(type, lane_address(stream, pack, 0), layout_.lanes, {}, ""));
  } else {
    const std::vector<Reg> first = load_element(stream, pack.offsets[stream]);
    for (int lane = 0; lane < layout_.lanes; ++lane) {
      add(lane == 0 || access == Access::same
              ? first
              : load_elements(type, lane_address(stream, pack, lane), 1, pack.count.like(lane) < pack.count, ""));
    }
  }
  return lanes;
}

void Packs::store(int stream, const Pack& pack, const std::array<Lanes, 2>& parts) const {
  const Type type = layout_.pass.streams[stream].type;
  const auto lanes = static_cast<int>(parts[0].size());
  const auto store_lanes = [&](int first, int count) {
    std::vector<Reg> values;
    for (int lane = first; lane < first + count; ++lane) {
      for (int part = 0; part < formula::part_count(type); ++part) values.push_back(parts[part][lane]);
    }
    store_elements(type, lane_address(stream, pack, first), values, pack.count.like(first + count - 1) < pack.count);
  };
  const auto one_by_one = [&](int count) {
    for (int lane = 0; lane < count; ++lane) store_lanes(lane, 1);
  };
  if (lanes == 1 || layout_.access[stream] != Access::packed) return one_by_one(lanes);
  store_lanes(0, lanes);
  ptx_.when(pack.count < lanes, [&] { one_by_one(lanes - 1); });
}

Reg Packs::gathered_address(const formula::Instruction& gather, Reg offset, Reg base) const {
  if (!base) base = parameter(layout_.gathered_slot(gather.source), Type::u64);
  // In a loop, the compiler makes one instruction of this product and sum, but up to four of a mad.
  return base + ptx_.emit(Type::u64, offset.type == Type::i32 ? "mul.wide.s32" : "mul.lo.s64",
                          text("{}, {}", offset.name(), size_of(layout_.pass.gathered[gather.source].type)));
}

Reg Packs::gather(const formula::Instruction& instruction, Reg element, Reg valid) const {
  const formula::Gathered& array = layout_.pass.gathered[instruction.source];
  const Type part = part_of(array.type);
  const Reg place = cast(element, Type::i64) + static_cast<f64>(instruction.detail * size_of(part));
  return load_elements(part, place, 1, valid, array.use == formula::Gathered::Use::read ? ".nc" : "").front();
}

std::vector<Reg> Packs::gather_whole(const formula::Instruction& instruction, Reg element, Reg valid) const {
  const formula::Gathered& array = layout_.pass.gathered[instruction.source];
  const Reg place = cast(element, Type::i64) + static_cast<f64>((instruction.detail >> 1) * size_of(array.type));
  return load_elements(array.type, place, 1, valid, array.use == formula::Gathered::Use::read ? ".nc" : "");
}

void Packs::put(const formula::Instruction& instruction, Reg element, Reg valid, Reg value) const {
  const Type part = part_of(layout_.pass.gathered[instruction.source].type);
  store_elements(part, cast(element, Type::i64) + static_cast<f64>(instruction.detail * size_of(part)), {value}, valid);
}

}  // namespace graft::gpu
