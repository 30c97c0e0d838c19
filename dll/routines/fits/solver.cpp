#include "routines/fits/solver.h"

#include <deque>
#include <map>

#include "formula/limits.h"
#include "formula/source.h"
#include "routines/arrays.h"
#include "routines/fits/solver_text.h"
#include "routines/pipelines/recording.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

using Named = std::map<std::string, Value, std::less<>>;

constexpr i64 many_fits = 16384;  // enough to fill a GPU, with a thread for each

// A formula that takes, from all that a fit has, the names that it uses.
class FitPass {
 public:
  FitPass(Context& context, std::shared_ptr<const formula::Source> source, const Named& named)
      : context_(context), source_(std::move(source)), made_(source_->names().size()) {
    bind(named);
  }

  void bind(const Named& named) {
    bound_.clear();
    for (const formula::Symbol& name : source_->names()) bound_.push_back(named.at(name.name));
  }

  void run() { run_.execute(context_, *source_, bound_, made_, FormulaRun::Mode::run); }

  f64 cycles() {
    run_.execute(context_, *source_, bound_, made_, FormulaRun::Mode::plan);
    return run_.passes().front().work.cycles();
  }

 private:
  Context& context_;
  std::shared_ptr<const formula::Source> source_;
  std::vector<Value> bound_, made_;
  FormulaRun run_;
};

Array reshaped_or_copied(const Array& array, const Dims& shape) {
  const std::optional<View> view = array.reshaped(shape);
  return view ? array.with(*view) : array_reshape(packed(array), shape);
}

// An array that broadcasts against the data, as (fits, rows, columns), with size 1 where it does not vary.
Array in_three_axes(const Array& array, const Dims& data_shape, int sample_axes) {
  View view = array.broadcast(data_shape);
  const std::array ends{0, view.rank() - sample_axes, view.rank() - 1, view.rank()};
  Dims shape;
  for (int group = 0; group < 3; ++group) {
    bool varies = false;
    for (int axis = ends[group]; axis < ends[group + 1]; ++axis) varies |= view.strides[axis] != 0 || view.empty();
    for (int axis = ends[group]; axis < ends[group + 1] && !varies; ++axis) view.shape[axis] = 1;
    shape.push_back(view.shape.range(ends[group], ends[group + 1]).product());
  }
  return reshaped_or_copied(array.with(view), shape);
}

// Whether counting and addressing would take much of a GPU's time for each sample.
bool is_light(const FitModel& model) {
  const formula::Syntax& syntax = model.source.syntax();
  const auto is_sampled = [](const ModelInput& known) { return known.is_table; };
  return model.parameters.size() <= 7 && syntax.nodes.size() <= 100 && std::ranges::none_of(model.knowns, is_sampled) &&
         std::ranges::count(syntax.statements, formula::Statement::Kind::loop, &formula::Statement::kind) == 0;
}

int columns_at_once(i64 columns) {
  if (columns <= 11) return static_cast<int>(std::max<i64>(columns, 1));
  for (int count = 8; count >= 3; --count) {
    if (columns % count == 0) return count;
  }
  return 4;
}

class FitSolver {
 public:
  FitSolver(const FitProblem& problem, bool has_covariance)
      : problem_(problem),
        context_(problem.data.context()),
        text_{problem.real, problem.estimator, static_cast<int>(problem.model.parameters.size()), has_covariance},
        fits_(problem.fits_shape().product()),
        rows_(problem.data.shape.range(problem.data.rank() - problem.axes, problem.data.rank() - 1).product()),
        columns_(problem.data.shape.back()) {
    share_out_samples();
    text_.data = name_for_samples("data");
    per_sample_.push_back({text_.data, reshaped_or_copied(problem.data, {fits_, 1, rows_ * columns_}), problem.real});
    if (problem.weights) text_.weight = add_per_sample("weights", *problem.weights, problem.real);
    for (int at = 0; at < text_.parameters; ++at) {
      named_[text("lower{}", at)] = problem.bounds[2 * std::size_t(at)];
      named_[text("upper{}", at)] = problem.bounds[2 * std::size_t(at) + 1];
      add_start(at);
    }
    text_.model_inputs = listed(text_.parameters, [&](int at) { return problem.model.parameters[at].name; });
    for (const ModelInput& known : problem.model.knowns) add_known(known);
    named_.insert({{"most_iterations", problem.most_iterations},
                   {"tolerance", problem.tolerance},
                   {"threshold", problem.threshold}});
  }

  // Scratch space is for a bounded number of fits at a time.
  void run(const Array& results, const Array* covariance) {
    const i64 sums = text_.tallies() + text_.parameters + text_.pairs();
    i64 values = sums * (is_whole_ ? 1 : parts_ + 2) + 3 * i64{text_.parameters} + 3;
    if (text_.is_large()) values += 2 * i64{text_.parameters} * (text_.parameters + 2);
    for (const PerSample& input : per_sample_) values += input.array.size() / fits_;
    const i64 most_bytes = context_.is_gpu() ? 320 << 20 : 64 << 20;
    const i64 most_fits = std::max<i64>(most_bytes / size_of(problem_.real) / values, 1);
    const i64 step = ceil_div(fits_, ceil_div(fits_, most_fits));
    for (i64 first = 0; first < fits_; first += step) {
      const i64 count = std::min(step, fits_ - first);
      Named named = named_;
      named["results"] = results.with(results.sliced(1, first, count));
      if (covariance) named["covariance"] = covariance->with(covariance->sliced(2, first, count));
      for (const PerSample& input : per_sample_) named[input.name] = prepared(input, first, count);
      begin(named, count);
      is_whole_ ? run_whole(named) : run_in_parts(named, count);
    }
  }

 private:
  struct PerSample {
    std::string name;
    Array array;
    Type type;
  };

  void share_out_samples() {
    const i64 samples = rows_ * columns_;
    is_whole_ = !text_.is_large() && samples <= (fits_ >= many_fits ? 1024 : 256);
    const i64 each = std::clamp<i64>(fits_ * samples >> 17, std::max(32, 4 * text_.parameters), 256);
    const i64 wanted = is_whole_ ? 1 : ceil_div(samples, each);
    const i64 column_parts = std::max<i64>(std::min(columns_, wanted), 1);
    const i64 row_parts = std::max<i64>(std::min(rows_, wanted / column_parts), 1);
    const i64 bands = ceil_div(rows_, row_parts), runs = ceil_div(columns_, column_parts);
    if (is_whole_ && context_.is_gpu() && is_light(problem_.model)) text_.unrolled = columns_at_once(columns_);
    text_.spans_row = text_.unrolled == columns_;
    text_.overshoots = columns_ % text_.unrolled != 0;
    parts_ = row_parts * column_parts;
    named_.insert({{"rows", rows_},
                   {"columns", columns_},
                   {"row_parts", row_parts},
                   {"column_parts", column_parts},
                   {"bands", bands},
                   {"runs", ceil_div(runs, text_.unrolled)},
                   {"chain", static_cast<f64>(std::max<i64>(bands * runs, 1))}});  // the terms of one running sum
  }

  // A whole fit reads no sample that is not there, unless its last run overshoots.
  std::string name_for_samples(std::string_view what) const {
    return text("{}{}", is_whole_ && !text_.overshoots && rows_ * columns_ > 0 ? formula::Source::trusted_prefix : "",
                what);
  }

  // Returns the expression that reads it. What does not vary along a row is then computed once for the row.
  std::string add_per_sample(std::string_view what, const Array& array, Type type) {
    const std::string name = name_for_samples(what);
    const Dims& shape =
        per_sample_.emplace_back(PerSample{name, in_three_axes(array, problem_.data.shape, problem_.axes), type})
            .array.shape;
    return text("{}[{}, {}, {}]", name, shape[0] == 1 ? "0" : "fit", shape[1] == 1 ? "0" : "row",
                shape[2] == 1 ? "0" : "column");
  }

  void add_start(int at) {
    const Value& start = problem_.model.parameters[at].value;
    std::string read = text("start{}", at);
    if (const Array* array = std::get_if<Array>(&start)) {
      View view = *array;
      for (int axis = 0; axis < problem_.axes; ++axis) view = view.expanded(view.rank());
      read = add_per_sample(read, array->with(view), array->type);
    } else {
      named_[read] = start;
    }
    starts_ += text("kept_trial[{0}, fit] = clamp({1}({2}), lower{0}, upper{0})\n", at, name_of(problem_.real), read);
  }

  void add_known(const ModelInput& known) {
    std::string read = text("known{}", known.symbol);
    const Array* array = std::get_if<Array>(&known.value);
    if (array && !known.is_table) {
      read = add_per_sample(read, *array, known.type);
    } else {
      named_[read] = array && array->type != known.type ? convert(*array, known.type) : known.value;
    }
    text_.model_inputs += ", " + known.name;
    text_.knowns += ", " + read;
  }

  // Where each element has a fit of its own, neighbours read neighbouring places only if the fits lie fastest.
  Array prepared(const PerSample& input, i64 first, i64 count) const {
    const Array some = input.array.shape[0] == 1 ? input.array : input.array.with(input.array.sliced(0, first, count));
    if (!is_whole_) return some.type == input.type ? some : convert(some, input.type);
    const Array turned = packed(some.with(some.moved(0, 2)), input.type);
    return turned.with(turned.moved(2, 0));
  }

  void begin(Named& named, i64 count) const {
    const auto keep = [&](const char* name, i64 size) { named[name] = Array(context_, problem_.real, {size, count}); };
    for (const char* name : {"kept_trial", "kept_best", "kept_scale", "kept_gradient"}) keep(name, text_.parameters);
    keep("kept_tally", text_.tallies());
    keep("kept_curvature", text_.kept_pairs());
    keep("kept_numbers", 3);
    if (text_.is_large()) {
      for (const char* name : {"units", "sides", "metrics", "steps"}) keep(name, text_.parameters);
      keep("findings", fit_findings.size());
      const Dims matrices{text_.parameters, text_.parameters, count};
      named["matrix"] = Array(context_, problem_.real, matrices);
      named["inverse"] = named["factors"] = Array(context_, problem_.real, matrices);
    }
    const std::string lines =
        text("over fit in 0..size(results, 1)\nresults[{}, fit] = {}\nresults[{}, fit] = -1\n{}",
             static_cast<int>(FitColumn::status), fit_is_running, static_cast<int>(FitColumn::iterations), starts_);
    FitPass(context_, formula::Source::of(lines), named).run();
  }

  // Launches after a fit's end leave at once. Where it may, this asks now and then whether any fit still needs them.
  template <class Launch>
  void repeat(const Named& named, i64 times, Launch launch) const {
    const Array& results = std::get<Array>(named.at("results"));
    const Array statuses = results.with(results.selected(0, static_cast<i64>(FitColumn::status)));
    const Array is_running(context_, Type::boolean, {});
    const bool is_gpu = context_.is_gpu();
    const bool may_ask = !is_gpu || !(pipelines::Recording::of(context_) || Workspace::in_use(context_));
    const i64 between_questions = is_gpu ? 8 : 1;
    for (i64 done = 1; done <= times; ++done) {
      launch();
      if (!may_ask || done % between_questions != 0 || times - done < between_questions) continue;
      evaluate("any(statuses == running)", {{"statuses", statuses}, {"running", fit_is_running}}, &is_running);
      if ((is_gpu ? download_values<u8>(is_running)[0] : *is_running.as<u8>()) == 0) return;
    }
  }

  // Returns the steps that one run takes: as many as it can without having to pause, up to `most`.
  static i64 set_rounds(FitPass& steps, Named& named, i64 most) {
    const i64 rounds = std::clamp<i64>(static_cast<i64>(formula::most_cycles_at_once / steps.cycles()), 1, most);
    named["rounds"] = rounds;
    steps.bind(named);
    return rounds;
  }

  FitPass whole_steps(SolverText text, bool is_hopeful, Named& named) const {
    text.is_hopeful = is_hopeful;
    named["rounds"] = i64{1};
    return {context_, formula::Source::around(problem_.model.source, text.whole_fits()), named};
  }

  // Most fits end within a few steps and miss no sample. Where there are many, that pays for a second kernel.
  void run_whole(Named& named) const {
    const i64 evaluations = problem_.most_iterations + 1;
    if (fits_ >= many_fits && is_light(problem_.model)) {
      FitPass hopeful = whole_steps(text_, true, named);
      set_rounds(hopeful, named, std::min<i64>(evaluations, 16));
      hopeful.run();
    }
    FitPass steps = whole_steps(text_, false, named);
    repeat(named, ceil_div(evaluations, set_rounds(steps, named, evaluations)), [&] { steps.run(); });
  }

  void run_in_parts(Named& named, i64 count) const {
    const Array totals(context_, problem_.real, {text_.tallies() + text_.parameters + text_.pairs(), count});
    const Array partial(context_, problem_.real, {totals.shape[0], count, parts_});
    i64 first = 0;
    for (const auto& [name, size] :
         {std::pair{"tally", text_.tallies()}, {"gradient", text_.parameters}, {"curvature", text_.pairs()}}) {
      named[text("part_{}", name)] = partial.with(partial.sliced(0, first, size));
      named[text("total_{}", name)] = totals.with(totals.sliced(0, first, size));
      first += size;
    }
    FitPass sums(context_, formula::Source::around(problem_.model.source, text_.partial_sums()), named);
    Formula add(context_, "totals = sum(partial, axis=2)", {{"totals", totals}, {"partial", partial}});
    std::deque<FitPass> step;
    for (const std::string& lines : text_.step_from_totals())
      step.emplace_back(context_, formula::Source::of(lines), named);
    repeat(named, problem_.most_iterations + 1, [&] {
      sums.run();
      add.run();
      for (FitPass& pass : step) pass.run();
    });
    for (const std::string& lines : text_.ending()) FitPass(context_, formula::Source::of(lines), named).run();
  }

  const FitProblem& problem_;
  Context& context_;
  SolverText text_;
  i64 fits_, rows_, columns_;
  bool is_whole_ = true;
  i64 parts_ = 1;
  Named named_;  // what all the fits share
  std::vector<PerSample> per_sample_;
  std::string starts_;
};

}  // namespace

void solve_fits(const FitProblem& problem, const Array& results, const Array* covariance) {
  FitSolver(problem, covariance != nullptr).run(results, covariance);
}

}  // namespace graft::routines
