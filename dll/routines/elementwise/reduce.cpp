// NumPy's reductions, each as one formula.
#include "core/error.h"
#include "routines/elementwise/casts.h"
#include "routines/formulas/formula.h"
#include "routines/generated/elementwise.h"
#include "routines/result.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

struct ReductionText {
  Type type;
  std::string formula;
  bool keeps_axes = false;   // as it does when the reduction is not the outermost call
  bool takes_count = false;  // as `n`
};

// What a reduction runs over.
struct Reduced {
  Type source;
  std::optional<Type> wanted;
  std::string axes;  // as an option of the call; empty for all
  i64 count;

  std::string call(std::string_view function, std::string_view term = "a") const {
    return text("{}({}{})", function, term, axes);
  }
  // Narrow integers and their squares add up exactly, and with no f64 for each.
  bool is_exact_in(Type type) const {
    return type == Type::f64 && is_integer(source) && size_of(source) <= 2 && count > 1 && count <= i64{1} << 30;
  }
  std::string elements_as(Type type, bool skips_nan) const {
    const std::string_view name = skips_nan ? "where(a == a, a, 0)" : "a";
    return type == source ? std::string(name) : cast_text(name, source, type);
  }
};

ReductionText total_text(std::string_view function, const Reduced& over, bool skips_nan) {
  const Type type = over.wanted.value_or(sum_type(over.source));
  // Formulas add up all integers in 64 bits by themselves, and the sign matters only once a total may pass 2^63.
  const bool stays_positive = function == "sum" && !is_signed(over.source) && over.count <= i64{1} << 31;
  const bool needs_no_cast =
      is_integer(over.source) && (type == Type::u64 ? stays_positive : type == Type::i64 && over.source != Type::u64);
  const std::string total = over.call(function, needs_no_cast ? "a" : over.elements_as(type, skips_nan));
  if (!is_integer(type) || size_of(type) == 8) return {type, total};
  return {type, text("let total = {}; out = {}", total, cast_text("total", Type::i64, type)), true};
}

Type average_type(const Reduced& over) {
  if (over.wanted && is_integer(*over.wanted)) {
    fail(Status::type, "the type is {}, but that of an average must be real or complex", name_of(*over.wanted));
  }
  return over.wanted.value_or(is_integer(over.source) ? Type::f64 : over.source);
}

ReductionText spread_text(bool is_root, const Reduced& over, bool is_corrected) {
  const Type type = average_type(over);
  if (over.is_exact_in(type)) {
    return {type,
            text("let total = {}; let centre = i64(f64(total) / n); let excess = total - n * centre\n"
                 "let squares = {} - centre * (total + excess)\n"
                 "{}((f64(squares) - square(f64(excess)) / n) / n{})",
                 over.call("sum"), over.call("sum", "a * a"), is_root ? "sqrt" : "", is_corrected ? " * scale" : ""),
            true, true};
  }
  const std::string term = over.elements_as(type, false);
  if (!is_corrected) return {part_of(type), over.call(is_root ? "std" : "var", term)};
  // In f16, a variance overflows long before its root does.
  const std::string variance = over.call("var", text("{}({})", name_of(computed_type(type)), term));
  return {part_of(type), text("{}({} * scale)", is_root ? "sqrt" : "", variance), true};
}

ReductionText extreme_text(std::string_view function, const Reduced& over, Type type, bool skips_nan = false) {
  if (is_complex(over.source)) fail(Status::type, "input is {}, which has no order", name_of(over.source));
  if (!skips_nan) return {type, over.call(function)};
  const std::string extreme = over.call(function, text("where(a == a, a, {}1.0 / 0)", function == "amin" ? "" : "-"));
  return {type, text("where({}, {}, 0.0 / 0)", over.call("any", "a == a"), extreme), true};
}

ReductionText reduction_text(Reduction reduction, const Reduced& over, bool is_corrected) {
  const bool may_be_nan = !is_integer(over.source);
  switch (reduction) {
    case Reduction::sum: return total_text("sum", over, false);
    case Reduction::nansum: return total_text("sum", over, may_be_nan);
    case Reduction::prod: return total_text("prod", over, false);
    case Reduction::var: return spread_text(false, over, is_corrected);
    case Reduction::std: return spread_text(true, over, is_corrected);
    case Reduction::mean:
    case Reduction::nanmean: {
      const Type type = average_type(over);
      if (over.is_exact_in(type)) return {type, text("f64({}) / n", over.call("sum")), true, true};
      if (reduction == Reduction::mean || !may_be_nan) return {type, over.call("mean", over.elements_as(type, false))};
      // Unlike a sum, a mean cannot overflow.
      const std::string mean = over.call("mean", over.elements_as(computed_type(type), true));
      return {type, text("{} / {}", mean, over.call("mean", text("{}(a == a)", name_of(computed_type(part_of(type)))))),
              true};
    }
    default: break;
  }
  if (over.wanted) fail(Status::argument, "types is given, but only a sum, a product or an average takes it");
  switch (reduction) {
    case Reduction::amin: return extreme_text("amin", over, over.source);
    case Reduction::amax: return extreme_text("amax", over, over.source);
    case Reduction::nanmin: return extreme_text("amin", over, over.source, may_be_nan);
    case Reduction::nanmax: return extreme_text("amax", over, over.source, may_be_nan);
    case Reduction::argmin: return extreme_text("argmin", over, Type::i64);
    case Reduction::argmax: return extreme_text("argmax", over, Type::i64);
    case Reduction::any: return {Type::boolean, over.call("any", "a != 0")};
    case Reduction::all: return {Type::boolean, over.call("all", "a != 0")};
    default: return {Type::i64, over.call("count", "a != 0")};
  }
}

}  // namespace

Array reduce(const Array& input, Reduction reduction, std::span<const i32> axes, bool keep_axes, f64 correction,
             std::span<const Type> types, const Array* out) {
  if (types.size() > 1) fail(Status::argument, "types holds {} values, but must hold one or none", types.size());
  if (correction != 0 && reduction != Reduction::var && reduction != Reduction::std) {
    fail(Status::argument, "correction is {}, but only a variance or a deviation takes one", correction);
  }
  const Dims chosen = checked_axes(axes, input.rank());
  Reduced over{input.type, types.empty() ? std::nullopt : std::optional(types[0]), "", 1};
  Dims kept, dropped, reduced_axes;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const bool is_reduced = chosen.empty() || std::ranges::count(chosen, axis) != 0;
    kept.push_back(is_reduced ? 1 : input.shape[axis]);
    is_reduced ? reduced_axes.push_back(axis) : dropped.push_back(input.shape[axis]);
    if (is_reduced) over.count *= input.shape[axis];
  }
  if (!dropped.empty()) {
    over.axes = reduced_axes.size() == 1 ? text(", axis={}", reduced_axes[0]) : ", axis=" + to_text(reduced_axes);
  }

  const ReductionText found = reduction_text(reduction, over, correction != 0);
  const Dims& shape = keep_axes ? kept : dropped;
  check_out(out, found.type, shape);
  const Array result = out ? *out : Array(input.context(), found.type, shape);
  const Array target = result.with(result.reshaped(found.keeps_axes ? kept : dropped).value());
  Formula formula(input.context(), found.formula, {{"a", input}});
  if (found.takes_count) formula.set("n", over.count);
  if (const auto count = static_cast<f64>(over.count); correction != 0) {
    formula.set("scale", count > correction ? count / (count - correction) : std::numeric_limits<f64>::infinity());
  }
  formula.apply({}, &target);
  return result;
}

}  // namespace graft::routines
