// Statistics of the values under each label. Labels become slots in a table, to which the values are scattered.
#include <bit>

#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/segments/label_slots.graft.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

class Slots {
 public:
  // Both lists are flat.
  Slots(Array values, Array slots, i64 count) : values_(std::move(values)), slots_(std::move(slots)), count_(count) {}

  // Runs `table[slot] OPERATION`, which may use `value`, `k` and the bindings.
  Array scattered(std::string_view operation, Type type, f64 start,
                  std::initializer_list<Binding> bindings = {}) const {
    Array table = filled_array(values_.context(), type, {count_}, start);
    Formula scatter(values_.context(),
                    text("over k in 0..size(slots, 0)\nlet slot = slots[k]; let value = values[k]\nif slot >= 0 {{ "
                         "table[slot] {} }}",
                         operation),
                    bindings);
    scatter.set("slots", slots_);
    scatter.set("values", values_);
    scatter.set("table", table);
    scatter.run();
    return table;
  }

  bool is_exact() const { return sums_exactly(values_.type); }
  Array counts() const { return scattered("+= 1", Type::i64, 0); }

  // Of the values times an integer.
  Array sums(std::string_view factor = "1", std::initializer_list<Binding> bindings = {}) const {
    const bool is_wide = floating_of(values_.type) == Type::f64;
    return scattered(text("+= {}(value) * ({})",
                          is_exact()                 ? "i64"
                          : is_wide || factor != "1" ? "f64"
                                                     : "f32",
                          factor),
                     is_exact() ? Type::i64 : Type::f64, 0, bindings);
  }

  Array means() const { return evaluate("f64(sums) / counts", {{"sums", sums()}, {"counts", counts()}}); }

  // About the mean, or for narrow integers exactly about the integer nearest to it.
  Array variances() const {
    const Binding count{"count", counts()};
    const Array mean = evaluate("f64(sums) / count", {{"sums", sums()}, count});
    const Binding centre{"centre", is_exact() ? convert(mean, Type::i32) : mean};
    const Array squares = scattered("+= square(value - centre[slot])", is_exact() ? Type::i64 : Type::f64, 0, {centre});
    return evaluate("max(f64(squares) / count - square(mean - centre), 0)",
                    {{"squares", squares}, count, {"mean", mean}, centre});
  }

  Array extremes(bool greatest) const {
    constexpr f64 far = std::numeric_limits<f64>::infinity();
    const Type type = values_.type == Type::boolean ? Type::u8 : computed_type(values_.type);
    const Array found = scattered(greatest ? "max= value" : "min= value", type, greatest ? -far : far);
    return evaluate("where(counts, found, 0)", {{"counts", counts()}, {"found", found}});
  }

 private:
  Array values_, slots_;
  i64 count_;
};

}  // namespace

Array nd_statistic(const Array& input, LabelStatistic statistic, const Array* labels, const Array* index,
                   const Array* out) {
  check_real(input, "input");
  if (labels) check_same_shape(*labels, "labels", input, "input");
  if (index && !labels) fail(Status::argument, "index is given, but labels is not");
  if (index) check_integer(*labels, "labels");
  if (index) check_integer(*index, "index");
  if (index && index->size() > std::numeric_limits<i32>::max())
    fail(Status::limit, "index must have fewer than 2^31 elements");
  const bool is_centre = statistic == LabelStatistic::center_of_mass;
  const bool is_extreme = statistic == LabelStatistic::minimum || statistic == LabelStatistic::maximum;
  Dims shape = index ? index->shape : Dims{};
  if (is_centre && shape.size() == max_rank)
    fail(Status::limit, "index has {} axes, so the result would have too many", max_rank);
  if (is_centre) shape.push_back(input.rank());
  Context& context = input.context();
  const Result result(context, out, is_extreme ? input.type : Type::f64, shape, {&input, labels, index});
  if (result.target().empty()) return result.finish();

  const auto flat = [](const Array& array) { return reshaped(array, {array.size()}); };
  const Array zero = filled_array(context, Type::i32, {1}, 0);
  Array places = zero;
  Array slots = zero.with(zero.broadcast({input.size()}));
  if (index) {
    const Array sorted = sort(packed(flat(*index), Type::i64), 0, false);
    const auto slots_of = [&](const Array& numbers) {
      return evaluate(embedded::label_slots,
                      {{"labels", flat(numbers)}, {"sorted", sorted}, {"bits", std::bit_width<u64>(sorted.size())}});
    };
    places = slots_of(*index);
    slots = slots_of(*labels);
  } else if (labels) {
    slots = evaluate("i8(where(labels > 0, 0, -1))", {{"labels", flat(*labels)}});
  }
  const Slots table(flat(input), slots, places.size());
  const auto write = [&](const Array& values, const Array& target) {
    evaluate("values[place]", {{"values", values}, {"place", places}}, &target);
  };
  if (is_centre) {
    const Array totals = table.sums();
    const Array rows = reshaped(result.target(), {places.size(), input.rank()});
    for (int axis = 0; axis < input.rank(); ++axis) {
      const Array moments = table.sums("k // stride % side",
                                       {{"stride", packed_strides(input.shape)[axis]}, {"side", input.shape[axis]}});
      write(evaluate("f64(moments) / totals", {{"moments", moments}, {"totals", totals}}),
            rows.with(rows.selected(1, axis)));
    }
    return result.finish();
  }
  write(is_extreme                          ? table.extremes(statistic == LabelStatistic::maximum)
        : statistic == LabelStatistic::sum  ? table.sums()
        : statistic == LabelStatistic::mean ? table.means()
                                            : table.variances(),
        flat(result.target()));
  return result.finish();
}

}  // namespace graft::routines
