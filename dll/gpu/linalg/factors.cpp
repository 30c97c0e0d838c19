#include <bit>

#include "backend/linalg_factors.h"
#include "core/text.h"
#include "cuda/linalg_factors.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(linalg_factors);

namespace graft::gpu {
namespace {

cuda::ColumnStack columns_of(const View& stack) {
  const bool is_list = stack.rank() == 2;
  return {stack.data, stack.strides[0], is_list ? 0 : stack.strides[2], static_cast<i32>(stack.shape[1]),
          static_cast<i32>(is_list ? 1 : stack.shape[2])};
}

// Enough lanes of a warp for each to have about so many of the rows.
i64 lanes_for(i64 rows, i64 each) {
  return static_cast<i64>(std::bit_ceil(static_cast<u32>(std::clamp<i64>(rows / each, 1, 32))));
}

// A job of so many steps, one after another, each of which passes over so many elements.
Cost crew_cost(Type type, const cuda::Crews& crews, i64 steps, i64 elements) {
  const auto threads = static_cast<f64>(crews.lanes * crews.squads);
  const f64 visits = static_cast<f64>(steps) * (static_cast<f64>(elements) + 16 * threads);
  const f64 wide = type == Type::f32 ? 0 : is_complex(type) ? 16 : 4;
  const f64 bytes = static_cast<f64>(elements * size_of(type) * (crews.shared_elements ? 2 : steps));
  return {.operations = 16 * visits,
          .f64_operations = wide * visits,
          .bytes = bytes,
          .serial = {.operations = 8 * visits / threads, .f64_operations = wide * visits / threads / 2},
          .threads = std::clamp(static_cast<f64>(crews.shared_elements * size_of(type)) / 192, threads, 1024.0)};
}

class GpuLinalgFactors final : public LinalgFactors {
 public:
  explicit GpuLinalgFactors(Device& device) : device_(device) {}

  i64 panel_width(Type type, i64 rows) const override {
    if (rows <= 64) return rows;
    i64 width = 32;
    while (width > 8 && (width + 1) * (rows + 64) * size_of(type) > shared_room()) width /= 2;
    return width;
  }

  void eliminate(const View& panels, const View* pivots) override {
    const i64 rows = panels.shape[1], squads = std::min<i64>(ceil_div(rows, 32), cuda::most_eliminating_threads / 32);
    cuda::Crews crews = staged(panels.type, lanes_for(rows, rows <= 32 ? 2 : 1), squads, rows, panels.shape[2]);
    if (squads > 1) crews.per_block = 1;
    on_panels("eliminate", crews, panels, pivots);
  }

  void exchange_rows(const View& stack, i64 first, const View& pivots) override {
    const auto swaps = static_cast<f64>(pivots.shape[1]);
    on_columns("exchange_rows", {.lanes = 1, .squads = 1, .per_block = 64}, stack,
               {.operations = 64 + 16 * swaps, .gathers = 4 * swaps},
               {.list = columns_of(pivots), .first = static_cast<i32>(first)});
  }

  void substitute(const View& triangles, bool is_upper, const View& sides) override {
    const cuda::Crews crews{.lanes = 32, .squads = 1, .per_block = 4};
    on_columns("substitute", crews, sides, crew_cost(sides.type, crews, sides.shape[1], sides.shape[1]),
               {.panels = columns_of(triangles), .is_backward = is_upper});
  }

  void reflect(const View& panels, const View& taus) override {
    const i64 rows = panels.shape[1], columns = panels.shape[2], lanes = lanes_for(rows, 8);
    const i64 squads = columns <= 4 && lanes == 1 ? 1 : std::min(columns, cuda::most_crew_threads / lanes);
    on_panels("reflect", staged(panels.type, lanes, squads, rows, columns), panels, &taus);
  }

  void apply_reflections(const View& panels, const View& taus, bool is_adjoint, const View& targets) override {
    const auto lanes = static_cast<i32>(lanes_for(targets.shape[1], 4));
    const cuda::Crews crews{.lanes = lanes, .squads = 1, .per_block = 128 / lanes};
    on_columns("apply_reflections", crews, targets,
               crew_cost(targets.type, crews, panels.shape[2], 2 * targets.shape[1]),
               {.panels = columns_of(panels), .list = columns_of(taus), .is_backward = !is_adjoint});
  }

  // A small matrix is one job, which makes all its sweeps. A large one takes a launch for each round of each sweep
  // that it could need, and those after its last leave at once. Where a sweep has many, it asks whether one is the
  // last.
  void diagonalise(const View& matrices, bool is_hermitian, const View& values, const View* vectors) override {
    const Type type = matrices.type;
    const i64 count = matrices.shape[0], size = matrices.shape[1];
    const Buffer own_vectors = is_hermitian && !vectors ? device_.allocate(matrices.bytes()) : Buffer();
    const Buffer sweeps_needed = device_.allocate(count * size_of(Type::i32));
    device_.set_bytes(sweeps_needed.data(), 0, count * size_of(Type::i32));

    const bool is_whole = size <= 64;
    const i64 width = is_whole ? ceil_div(size, 2) : 8, groups = round_up(ceil_div(size, width), 2);
    const i64 length = is_hermitian || vectors ? 2 * size : size;
    // Random matrices take about 10. Many equal or graded values take 17 in f32 and 29 in f64, at a size of 200.
    const auto bits = static_cast<i32>(std::bit_width(static_cast<u64>(size)));
    const i32 sweeps = type == Type::f32 ? 16 + bits : 28 + 2 * bits, launch_sweeps = is_whole ? sweeps : 1;
    cuda::JacobiArguments arguments{
        .crews = staged(type, lanes_for(size, is_whole ? 8 : 4), size <= 4 ? 1 : width, length, 2 * width),
        .matrices = matrices.data,
        .vectors = vectors ? vectors->data : own_vectors.data(),
        .values = values.data,
        .sweeps_needed = reinterpret_cast<i32*>(sweeps_needed.data()),
        .size = static_cast<i32>(size),
        .groups = is_whole ? 2 : static_cast<i32>(groups),
        .group_columns = static_cast<i32>(width),
        .is_hermitian = is_hermitian};
    const Cost cost = crew_cost(type, arguments.crews, 2 * width * (is_whole ? sweeps / 3 : 1), 2 * width * length);
    const i64 jobs = arguments.groups / 2, matrix_bytes = size * size * size_of(type);
    const Kernel kernel = kernel_for("rotate", type);
    in_parts(count, jobs, [&](i64 first, i64 some) {
      cuda::JacobiArguments part = arguments;
      part.matrices = matrices.data + first * matrix_bytes;
      if (part.vectors) part.vectors = static_cast<std::byte*>(part.vectors) + first * matrix_bytes;
      part.values = values.sliced(0, first, some).data;
      part.sweeps_needed += first;
      for (; part.first_sweep < sweeps; part.first_sweep = part.end_sweep) {
        part.end_sweep = part.first_sweep + launch_sweeps;
        for (part.round = 0; part.round < part.groups - 1; ++part.round) launch(kernel, type, some * jobs, cost, part);
        const bool asks = part.groups > 16 && part.end_sweep >= 8 && !device_.is_taping();
        if (asks && most_sweeps_needed(part.sweeps_needed, some) < part.end_sweep) break;
      }
    });
  }

 private:
  i64 shared_room() const { return device_.properties().shared_per_block - cuda::crew_reserved_bytes; }

  i32 most_sweeps_needed(const i32* sweeps_needed, i64 count) const {
    std::vector<i32> each(count);
    device_.download(HostView::of_bytes(each.data(), count * size_of(Type::i32)),
                     reinterpret_cast<const std::byte*>(sweeps_needed));
    return std::ranges::max(each);
  }

  Kernel kernel_for(std::string_view name, Type type) const {
    return device_.kernel(graft_cuda_linalg_factors, text("{}_{}", name, name_of(type)));
  }

  // Crews that copy their columns to shared memory if they fit. The pitches spread a warp over the banks.
  cuda::Crews staged(Type type, i64 lanes, i64 squads, i64 rows, i64 columns) const {
    const i64 pitch = lanes * (ceil_div(rows, lanes) | 1), elements = pitch * (columns | 1);
    const i64 bytes = elements * size_of(type);
    return {.lanes = static_cast<i32>(lanes),
            .squads = static_cast<i32>(squads),
            .per_block = static_cast<i32>(std::max<i64>(std::min(192 / (lanes * squads), (32 << 10) / bytes), 1)),
            .shared_elements = static_cast<i32>(bytes <= shared_room() ? elements : 0),
            .pitch = static_cast<i32>(pitch)};
  }

  // The kernels number their jobs in 32 bits.
  template <class Work>
  static void in_parts(i64 matrices, i64 jobs_each, Work work) {
    const i64 step = std::max<i64>((i64{1} << 30) / jobs_each, 1);
    for (i64 first = 0; first < matrices; first += step) work(first, std::min(step, matrices - first));
  }

  void on_panels(std::string_view name, const cuda::Crews& crews, const View& panels, const View* list) const {
    const Cost cost = crew_cost(panels.type, crews, panels.shape[2], panels.shape[1] * panels.shape[2]);
    launch(kernel_for(name, panels.type), panels.type, panels.shape[0], cost,
           cuda::PanelArguments{crews, columns_of(panels), list ? columns_of(*list) : cuda::ColumnStack{}});
  }

  void on_columns(std::string_view name, const cuda::Crews& crews, const View& targets, const Cost& cost,
                  const cuda::PanelArguments& arguments) const {
    const Type type = targets.type;
    const auto from = [](cuda::ColumnStack stack, Type of, i64 first) {
      if (stack.data) stack.data = static_cast<std::byte*>(stack.data) + first * stack.matrix_stride * size_of(of);
      return stack;
    };
    in_parts(targets.shape[0], targets.shape[2], [&](i64 first, i64 some) {
      cuda::PanelArguments part = arguments;
      part.crews = crews;
      part.panels = from(part.panels, type, first);
      part.list = from(part.list, part.panels.data ? type : Type::i32, first);
      part.targets = from(columns_of(targets), type, first);
      launch(kernel_for(name, type), type, some * targets.shape[2], cost, part);
    });
  }

  template <class Arguments>
  void launch(Kernel kernel, Type type, i64 jobs, const Cost& each, Arguments arguments) const {
    cuda::Crews& crews = arguments.crews;
    const i64 threads = round_up(i64{crews.lanes} * crews.squads * crews.per_block, 32);
    const i64 shared_bytes = i64{crews.shared_elements} * crews.per_block * size_of(type);
    device_.in_slices(jobs, each, [&](i64 first, i64 count) {
      crews.first_job = first;
      crews.end_job = first + count;
      device_.launch(kernel, {{ceil_div(count, crews.per_block)}, {threads}, shared_bytes}, arguments);
    });
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_linalg_factors(Device& device) { return std::make_unique<GpuLinalgFactors>(device); }

}  // namespace graft::gpu
