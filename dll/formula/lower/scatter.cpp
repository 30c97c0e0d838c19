#include "formula/lower/scatter.h"

#include "formula/functions/operators.h"

namespace graft::formula {
namespace {

using Phase = Stage::Phase;
using Update = Statement::Update;
using Use = Gathered::Use;

struct RealFormat {
  explicit RealFormat(Type type) : fraction_bits(type == Type::f32 ? 23 : 52), bias(type == Type::f32 ? 127 : 1023) {}

  // Of infinities and NaN.
  f64 top_exponent() const { return 2 * bias + 1; }

  f64 fraction_bits, bias;
};

Type word_for(Type machine) { return size_of(machine) == 8 ? Type::u64 : Type::i32; }
Term flipped(Term word, Term bits) { return word.builder->wrapping(Op::bit_xor, word, bits); }
Term sign_bit_like(Term word) {
  return word.builder->wrapping(Op::shift_left, word.like(1), word.like(8.0 * size_of(word.type()) - 1));
}

}  // namespace

Value stored_in(const Symbol& output, Type type, const Value& value) {
  if (value.imaginary && !is_complex(type)) {
    fail(Status::type, "{} is {}, but its values are complex: take real(), imag() or abs() first", output.name,
         name_of(type));
  }
  return converted(value, type);
}

void put(const Workshop& work, int symbol, const Location& place, const Value& value) {
  const Type type = work.signature.bindings[symbol].type;
  const Value stored = stored_in(work.syntax.symbols[symbol], type, value);
  for (int part = 0; part < part_count(type); ++part) {
    work.graph.scatter(Op::put, {symbol, type, Use::written}, place.offset, place.valid,
                       part == 0 ? stored.real : stored.imaginary, part, {Phase::elements});
  }
}

Scatter::Scatter(const Workshop& work, int symbol, Kind kind)
    : work_(work),
      builder_(work.builder()),
      symbol_(symbol),
      kind_(kind),
      type_(work.signature.bindings[symbol].type),
      update_(work.syntax.symbols[symbol].update) {
  const Symbol& name = work.syntax.symbols[symbol];
  if (name.has_mixed_updates || update_ == Update::multiply || update_ == Update::divide) {
    fail(Status::formula,
         "several elements may write one place of {}, so it takes just one of =, += and -=, min= or max=", name.name);
  }
  if (update_ != Update::add) {
    single_ = temporary(word_for(update_ == Update::none ? work.index_type() : machine_type(type_)), Use::maximum);
  } else if (is_integer(kind.type)) {
    single_ = temporary(Type::i64, Use::sum);
  } else {
    const bool needs_f64 = machine_type(kind.type) == Type::f64 && size_of(machine_type(type_)) == 8;
    for (int part = 0; part < part_count(kind.type); ++part) {
      RealSum& sum = real_sums_.emplace_back(RealSum{temporary(Type::i32, Use::maximum), {}});
      for (int limb = 0; limb < (needs_f64 ? 3 : 2); ++limb) sum.limbs.push_back(temporary(Type::i64, Use::sum));
      sum.limbs.back().is_rare = needs_f64 || machine_type(kind.type) == Type::f32;
    }
  }
}

Gathered Scatter::temporary(Type type, Use use) const {
  return {work_.graph.add_temporary({.type = type, .extent = {symbol_}, .is_cleared = true}), type, use};
}

void Scatter::accumulate(const Gathered& array, const Location& place, Term value, Phase phase) const {
  work_.graph.scatter(Op::accumulate, array, place.offset, place.valid, value, 0, {phase});
}

Term Scatter::gather(const Gathered& array, const Location& place) const {
  const int source = number_in(work_.graph.gathered, {array.array, array.type, Use::read});
  return builder_.source({Op::gather, array.type, {place.offset.id, place.valid.id, -1}, 0, source});
}

Term Scatter::total(const Gathered& array) const {
  return work_.graph.load({Stream::Role::input, array.type, array.array}, 0, {});
}

Term Scatter::limb_bits() const { return builder_.source({.op = Op::limb_bits, .type = Type::i32}, {1, 62}); }

void Scatter::write(std::span<const Value> subscripts, const Value& value) {
  const Location place = locate(builder_, work_.signature, symbol_, subscripts, true);
  const Value stored = stored_in(work_.syntax.symbols[symbol_], type_, value);
  if (update_ == Update::none) {
    const Stream position{Stream::Role::position, work_.index_type(), static_cast<int>(work_.all_axes())};
    const Term own = cast(work_.graph.load(position, 0, {0, work_.signature.wide ? 0x1p48 : 0x1p30}) + 1, single_.type);
    accumulate(single_, place, own, Phase::maxima);
    Location real_place = locate(builder_, work_.signature, symbol_, subscripts, false);
    real_place.valid = equal(gather(single_, place), own);
    put(work_, symbol_, real_place, stored);
  } else if (update_ != Update::add) {
    require_not_complex(stored, update_ == Update::min ? "min=" : "max=");
    accumulate(single_, place, key_of(stored), Phase::elements);
  } else if (real_sums_.empty()) {
    accumulate(single_, place, value.real, Phase::elements);
  } else {
    const Value addend = promoted(value, kind_);
    add_real(real_sums_[0], place, addend.real);
    if (addend.imaginary) add_real(real_sums_[1], place, addend.imaginary);
  }
}

// Where an infinity or a NaN arrives, the first two limbs count instead what pulls the sum up and what pulls it down.
void Scatter::add_real(const RealSum& sum, const Location& place, Term value) const {
  const RealFormat format(value.type());
  const Term bits = cast(builder_.reinterpret(abs(value), word_for(value.type())), Type::u64);
  const Term field =
      builder_.known_within(cast(bits >> format.fraction_bits, Type::i32) & format.top_exponent(), {0, 2047});
  const Term exponent = max(field, field.like(1));
  accumulate(sum.exponent, place, select(is_zero(value), field, exponent), Phase::maxima);

  const f64 hidden_bit = std::exp2(format.fraction_bits);
  const Term mantissa = (bits & (hidden_bit - 1)) | select(is_zero(field), bits.like(0), bits.like(hidden_bit));
  const Term largest = builder_.known_within(gather(sum.exponent, place), {0, 2047});
  const Term ones = (bits.like(1) << cast(limb_bits(), Type::u64)) - 1;
  Term shift = exponent - largest - (format.fraction_bits + 1);
  for (std::size_t limb = 0; limb < sum.limbs.size(); ++limb) {
    shift = shift + limb_bits();
    const Term digits = ((mantissa << cast(shift, Type::u64)) | (mantissa >> cast(-shift, Type::u64))) & ones;
    const Term pulls = limb == 0   ? negation(value < Range::unbounded)
                       : limb == 1 ? negation(value > -Range::unbounded)
                                   : builder_.boolean(false);
    const Term addend =
        select(largest < format.top_exponent(), select(value < 0, -digits, digits), cast(pulls, Type::u64));
    accumulate(sum.limbs[limb], place, addend, Phase::elements);
  }
}

Term Scatter::real_total(const RealSum& sum) const {
  const RealFormat format(machine_type(kind_.type));
  const Term width = limb_bits(), one = builder_.real(Type::f64, 1), largest = total(sum.exponent);
  const Term wide_one = cast(builder_.integer(1), Type::i64);
  Term carry = builder_.integer(0), lower = one.like(0);
  // Carries leave each lower limb too small to cancel the one above.
  for (std::size_t limb = sum.limbs.size(); limb-- > 0;) {
    Term digits = total(sum.limbs[limb]) + carry;
    if (limb > 0) {
      carry = (digits + (wide_one << (width - 1))) >> width;
      digits = digits - (carry << width);
    }
    lower = cast(digits, Type::f64) + lower * maths(Maths::ldexp, one, cast(-width, Type::f64));
  }
  const Term finite = maths(Maths::ldexp, lower, cast(largest, Type::f64) + cast(1 - format.bias - width, Type::f64));
  const auto pull = [&](int limb, f64 infinity) {
    return select(is_zero(total(sum.limbs[limb])), one.like(0), one.like(infinity));
  };
  return select(largest < format.top_exponent(), finite, pull(0, Range::unbounded) + pull(1, -Range::unbounded));
}

// An unsigned word that is larger the more the value wins. A NaN wins over all, and 0 never does.
Term Scatter::key_of(const Value& value) const {
  const Term number = cast(value.real, type_ == Type::boolean ? Type::i32 : machine_type(type_));
  Term key = is_real(number.type()) ? builder_.reinterpret(number, single_.type) : cast(number, single_.type);
  const Term all = key.like(-1), sign = sign_bit_like(key);
  if (type_ != Type::u64)
    key = flipped(key, is_real(number.type()) ? select(apply(Op::below, key, sign), sign, all) : sign);
  if (update_ == Update::min) key = flipped(key, all);
  return is_real(number.type()) ? select(is_nan(number), all, key) : key;
}

Value Scatter::value_of(Term key) const {
  const Term all = key.like(-1), sign = sign_bit_like(key);
  if (update_ == Update::min) key = flipped(key, all);
  if (is_real(type_))
    return {Kind::element(type_),
            builder_.reinterpret(flipped(key, select(apply(Op::below, key, sign), all, sign)), machine_type(type_))};
  if (type_ == Type::u64) return {Kind::element(type_), key};
  return converted({Kind::element(Type::i64), cast(flipped(key, sign), Type::i64)}, type_);
}

Value Scatter::updated(const Value& old) const {
  if (update_ != Update::add) {
    const Value extreme_value = extreme(update_ == Update::min ? Op::min : Op::max, old, value_of(total(single_)), "");
    return choice(is_zero(total(single_)), old, extreme_value);
  }
  Value sum{Kind::of_number(Type::i64), real_sums_.empty() ? total(single_) : real_total(real_sums_[0])};
  if (!real_sums_.empty()) sum.kind = Kind::element(real_sums_.size() == 2 ? Type::c128 : Type::f64);
  if (real_sums_.size() == 2) sum.imaginary = real_total(real_sums_[1]);
  const Value start =
      is_integer(type_) ? old : promoted(old, Kind::element(is_complex(type_) ? Type::c128 : Type::f64));
  return choice(is_true(sum), converted(add_or_subtract(Op::add, start, sum), type_), old);
}

void Scatter::finish() {
  if (update_ == Update::none) return;
  const auto part = [&](int which) {
    return work_.graph.load({Stream::Role::input, type_, symbol_}, which, Range::of(type_));
  };
  const Value result = updated({Kind::element(type_), part(0), is_complex(type_) ? part(1) : Term()});
  for (int which = 0; which < part_count(type_); ++which) {
    work_.graph.store({Stream::Role::output, type_, symbol_}, which, which == 0 ? result.real : result.imaginary,
                      {.phase = Phase::totals, .domain = {symbol_}});
  }
}

}  // namespace graft::formula
