#include "backend/fft.h"

#include <cstdlib>

#include "core/overwriting.h"

namespace graft {
namespace {

// Plans past this length may hold megabytes of tables, so few of them are kept.
constexpr i64 large_length = 1 << 15;

// The values that one run of a plan takes, unless a single line is longer: this bounds scratch space and line numbers.
constexpr i64 most_values_with_scratch = i64{1} << 24;
constexpr i64 most_values = i64{1} << 30;

bool is_across(const View& view, int axis) {
  for (int other = 0; other < view.rank(); ++other) {
    if (view.shape[other] > 1 && std::abs(view.strides[other]) < std::abs(view.strides[axis])) return true;
  }
  return false;
}

// Packed, with its axes in the order that `model` has them in memory.
View laid_out_like(const View& model, Type type, std::byte* data, const Dims& shape) {
  const Dims order = axes_by_stride(model.strides);
  const Dims strides = packed_strides(shape.permuted(order));
  View view{type, data, shape, strides};
  for (int place = 0; place < order.size(); ++place) view.strides[static_cast<int>(order[place])] = strides[place];
  return view;
}

// Numbers the pass's lines in the order of the input's memory, joining the axes that both views walk as one.
void set_axes(FftPass& pass, const View& in, const View& out, int axis) {
  Dims shape = in.shape.with(axis, pass.parts);
  const i64 part_stride = out.strides[axis] * (pass.done == 1 ? pass.radix : 1);
  // A third stride marks the axis of parts, and keeps it from being joined.
  std::array strides{in.strides, out.strides.with(axis, part_stride), Dims::filled(in.rank(), 0).with(axis, 1)};
  const Dims order = axes_by_stride(in.strides);
  shape = shape.permuted(order);
  for (Dims& steps : strides) steps = steps.permuted(order);
  merge_axes(shape, strides);
  pass.axis_count = shape.size();
  for (int place = 0; place < shape.size(); ++place) {
    const int from = shape.size() - 1 - place;
    pass.axes[place] = {shape[from], strides[0][from] * size_of(in.type), strides[1][from] * size_of(out.type)};
    if (strides[2][from] != 0) pass.part_axis = place;
  }
}

void set_side(FftPass::Side& side, const View& view, int axis, i64 most) {
  side.address = view.data;
  side.stride = view.strides[axis] * size_of(view.type);
  side.count = std::min(view.shape[axis], most);
  side.samples = is_complex(view.type) ? Samples::complex : Samples::real;
}

}  // namespace

void Fft::transform(const FftJob& job) { perform(job, &Fft::run); }

void Fft::rehearse(const FftJob& job) { perform(job, &Fft::prepare); }

void Fft::perform(const FftJob& job, Action action) {
  if (job.out.empty()) return;
  const bool wide = part_of(job.out.type) == Type::f64;
  const bool across = is_across(job.in, job.axis) || is_across(job.out, job.axis);
  const i64 lines = job.out.shape.without(job.axis).product();
  run_in_pieces(*plan_for({job.length, wide, limits(wide, across, lines)}), job, action);
}

void Fft::trim() {
  plans_.drop_unused();
  large_plans_.drop_unused();
}

std::shared_ptr<FftPlan> Fft::plan_for(const FftPlan::Key& key) {
  return context_.cached(key.length > large_length ? large_plans_ : plans_, key, [&] {
    return std::make_shared<FftPlan>(context_, key, [&](const FftPlan& plan, const View& line) {
      run_plan(plan, {line, line, 0, line.size()}, &Fft::run);
    });
  });
}

void Fft::run_in_pieces(const FftPlan& plan, const FftJob& job, Action action) {
  const Dims lines = job.out.shape.with(job.axis, 1);
  const i64 most_lines =
      std::max<i64>((plan.passes().size() > 1 ? most_values_with_scratch : most_values) / plan.span(), 1);
  if (lines.product() <= most_lines) return run_plan(plan, job, action);
  const Dims order = axes_by_stride(job.in.strides);
  const auto outer =
      static_cast<int>(*std::ranges::find_if(order, [&](i64 axis) { return lines[static_cast<int>(axis)] > 1; }));
  const i64 step = std::max<i64>(most_lines / lines.without(outer).product(), 1);
  for (i64 first = 0; first < lines[outer]; first += step) {
    FftJob piece = job;
    piece.in = job.in.sliced(outer, first, std::min(step, lines[outer] - first));
    piece.out = job.out.sliced(outer, first, piece.in.shape[outer]);
    const bool has_overwritten = first > 0 && job.in.data == job.out.data;
    run_step(has_overwritten, [&] { run_in_pieces(plan, piece, action); });
  }
}

// The inverse is the forward transform between two conjugations. A half spectrum is padded with zeros: the missing
// half would only double the real part of the result.
void Fft::run_plan(const FftPlan& plan, const FftJob& job, Action action) {
  const bool from_half = is_real(job.out.type);
  const Type type = complex_of(job.out.type);
  const Dims shape = job.in.shape.with(job.axis, plan.span());
  const std::size_t count = plan.passes().size();
  std::array<Buffer, 2> scratch;
  for (std::size_t i = 0; i < std::min(count - 1, scratch.size()); ++i) {
    scratch[i] = context_.allocate(shape.product() * size_of(type));
  }
  View from = job.in;
  for (std::size_t i = 0; i < count; ++i) {
    const bool first = i == 0;
    const bool last = i + 1 == count;
    const View to = last ? job.out : laid_out_like(job.in, type, scratch[i % 2].data(), shape);
    FftPass pass = plan.passes()[i];
    set_side(pass.in, from, job.axis, !first ? plan.span() : from_half ? job.length / 2 + 1 : job.length);
    set_side(pass.out, to, job.axis, plan.span());
    set_axes(pass, from, to, job.axis);
    if (first && from_half) pass.in.samples = Samples::half_spectrum;
    pass.in.conjugate = first && job.inverse;
    pass.out.conjugate = last && job.inverse;
    if (last) pass.scale = from_half ? 2 * job.scale : job.scale;
    (this->*action)(pass);
    from = to;
  }
}

}  // namespace graft
