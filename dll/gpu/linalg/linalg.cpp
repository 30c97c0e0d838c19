#include "backend/linalg.h"

#include <bit>
#include <cstdlib>

#include "core/text.h"
#include "cuda/linalg.h"
#include "cuda/linalg_matmul.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(linalg);
GRAFT_CUDA_MODULE(linalg_matmul);

namespace graft::gpu {
namespace {

cuda::Batch batch_of(const View& left, const View& right) {
  const int rank = left.rank() - 2;
  Dims shape = leading_shape(left);
  std::array strides{left.strides.range(0, rank), right.strides.range(0, rank)};
  merge_axes(shape, strides);
  cuda::Batch batch{.rank = shape.size()};
  std::reverse_copy(shape.begin(), shape.end(), batch.sizes);
  std::reverse_copy(strides[0].begin(), strides[0].end(), batch.left_strides);
  std::reverse_copy(strides[1].begin(), strides[1].end(), batch.right_strides);
  return batch;
}

// A thread finds its matrix and its place in that by divisions of 64 bits.
f64 locating_operations(const cuda::Batch& batch) { return 40 * static_cast<f64>(batch.rank + 2); }

// The smallest team of lanes with one for each item, up to a warp.
i32 team_for(i64 items) { return static_cast<i32>(std::bit_ceil(static_cast<u32>(std::clamp<i64>(items, 1, 32)))); }

Cost arithmetic_cost(Type type, i64 multiply_adds, i64 elements) {
  const auto operations = static_cast<f64>(multiply_adds * (is_complex(type) ? 8 : 2));
  return {operations, part_of(type) == Type::f64 ? operations : 0, static_cast<f64>(elements * size_of(type))};
}

// What loading one element counts for beyond its bytes, if its nearest neighbour lies so many elements away.
f64 gathers_of(Type type, i64 gap) { return std::abs(gap) > 2 ? share_of_gather(std::abs(gap) * size_of(type)) : 0; }

f64 gathers_of(Type type, const cuda::MatmulFactor& factor) {
  const i64 inner = std::abs(factor.inner_stride);
  return gathers_of(type, factor.lines > 1 ? std::min(inner, std::abs(factor.line_stride)) : inner);
}

class Multiplication {
 public:
  Multiplication(Device& device, const View& left, const View& right, Linalg::Update update, const View& result)
      : device_(device),
        type_(result.type),
        whole_{.left = {left.data, matrix_rows(left), matrix_row_stride(left), left.strides.back()},
               .right = {right.data, right.shape.back(), right.strides.back(), matrix_row_stride(right)},
               .batch = batch_of(left, right),
               .result = result.data,
               .inner = left.shape.back(),
               .results = result.size(),
               .result_matrix_stride = result.rank() > 2 ? result.strides[result.rank() - 3] : 0,
               .result_row_stride = matrix_row_stride(result),
               .result_stride = static_cast<i32>(result.strides.back()),
               .sign = static_cast<i32>(update)} {}

  void run() const {
    const i64 rows = whole_.left.lines, columns = whole_.right.lines;
    const bool is_short = rows > 1 && columns > 1 && whole_.inner <= 2 * std::min<i64>(columns, 14) + 4;
    const bool fills_tiny = rows >= 24 && columns * whole_.inner >= 160 && whole_.results >= 1 << 20;
    if (is_short && !fills_tiny && (columns <= 16 || rows <= 24) && whole_.results < i64{1} << 31) return run_short();
    if (std::min(rows, columns) <= 4 || rows * columns <= 256) return run_directly();
    const auto& large = type_ == Type::f32 ? cuda::matmul_large_f32 : cuda::matmul_large_f64;
    const auto& small = type_ == Type::f32 ? cuda::matmul_small_f32 : cuda::matmul_small_f64;
    // Large tiles work an eighth faster, but may be partly empty, or leave multiprocessors idle.
    const auto busiest = [&](const cuda::MatmulTile& tile) {
      return ceil_div(tile_count(tile), device_.properties().multiprocessors) * tile.rows * tile.columns;
    };
    // Tiny ones load twice as much for each product, and take many to keep a multiprocessor busy, or many slices.
    const bool has_many = tile_count(cuda::matmul_tiny) >= 4 * device_.properties().multiprocessors;
    const bool is_thin = std::min(rows, columns) <= cuda::matmul_tiny.rows && whole_.inner >= 256;
    if (is_thin || (has_many && 3 * busiest(cuda::matmul_tiny) < 2 * busiest(small))) {
      run_tiles("multiply_tiny", cuda::matmul_tiny);
    } else if (shared_bytes(large) <= device_.properties().shared_per_block &&
               8 * busiest(large) <= 9 * busiest(small)) {
      run_tiles("multiply_large", large);
    } else {
      run_tiles("multiply_small", small);
    }
  }

 private:
  i64 tile_count(const cuda::MatmulTile& tile) const {
    const i64 rows = whole_.left.lines, columns = whole_.right.lines;
    return whole_.results / (rows * columns) * ceil_div(rows, tile.rows) * ceil_div(columns, tile.columns);
  }

  i64 shared_bytes(const cuda::MatmulTile& tile) const {
    return size_of(type_) * tile.stages * cuda::matmul_step * (tile.rows + tile.columns + 2 * cuda::matmul_padding);
  }

  void run_tiles(std::string_view name, const cuda::MatmulTile& tile) const {
    const i64 tiles = tile_count(tile);
    const bool is_one_warp = tile.threads() == 32;
    with_slices((is_one_warp ? 16 : 2) * device_.properties().multiprocessors / tiles, is_one_warp ? 64 : 256,
                [&](const cuda::MatmulArguments& arguments) {
                  const i64 area = i64{tile.rows} * tile.columns;
                  Cost cost = arithmetic_cost(type_, area * (arguments.slice_length + 32), area);
                  cost.gathers =
                      static_cast<f64>(arguments.slice_length) *
                      (tile.rows * gathers_of(type_, whole_.left) + tile.columns * gathers_of(type_, whole_.right));
                  launch(name, {{tiles * arguments.slices}, {tile.threads()}, shared_bytes(tile)}, cost, arguments);
                });
  }

  void run_short() const {
    cuda::MatmulArguments arguments = whole_;
    arguments.results = whole_.results / whole_.left.lines * ceil_div(whole_.left.lines, cuda::matmul_short_rows);
    const i64 block_results = i64{cuda::matmul_direct_threads} * cuda::matmul_short_rows;
    Cost cost = arithmetic_cost(type_, block_results * (2 * whole_.inner + 16), block_results * (whole_.inner + 1));
    cost.operations += cuda::matmul_direct_threads * locating_operations(whole_.batch);
    cost.gathers = static_cast<f64>(block_results * whole_.inner) *
                   (gathers_of(type_, whole_.left) + gathers_of(type_, whole_.right));
    launch("multiply_short",
           {{ceil_div(arguments.results, cuda::matmul_direct_threads)}, {cuda::matmul_direct_threads}}, cost,
           arguments);
  }

  // Lanes share a result where that makes them read neighbours in the larger factor.
  void run_directly() const {
    const auto& larger = whole_.left.lines > whole_.right.lines ? whole_.left : whole_.right;
    const bool is_shared = larger.lines < 8 || std::abs(larger.inner_stride) <= std::abs(larger.line_stride);
    const i32 team = is_shared ? team_for(whole_.inner / 8) : 1;
    const Properties& gpu = device_.properties();
    const i64 wanted = gpu.multiprocessors * gpu.threads_per_multiprocessor / (whole_.results * team);
    with_slices(wanted, i64{16} * team, [&](const cuda::MatmulArguments& arguments) {
      launch_teams("multiply_direct", team, arguments.slice_length,
                   gathers_of(type_, whole_.left) + gathers_of(type_, whole_.right), arguments);
    });
  }

  // Cuts the inner axis to fill the GPU and to keep each block short. The slices' products are then added in f64.
  template <class Multiply>
  void with_slices(i64 wanted, i64 shortest, Multiply multiply) const {
    constexpr i64 longest = 8192;
    cuda::MatmulArguments total = whole_;
    const i64 slices = std::max(std::min(wanted, total.inner / shortest), ceil_div(total.inner, longest));
    total.slice_length = std::min(round_up(ceil_div(total.inner, slices), std::min<i64>(shortest, 32)), total.inner);
    total.slices = ceil_div(total.inner, total.slice_length);
    if (total.slices == 1) return multiply(total);

    const Buffer products = device_.allocate(total.results * total.slices * size_of(type_));
    cuda::MatmulArguments sliced = total;
    sliced.result = products.data();
    sliced.results *= total.slices;
    sliced.result_matrix_stride = total.left.lines * total.right.lines;
    sliced.result_row_stride = total.right.lines;
    sliced.result_stride = 1;
    sliced.sign = 0;
    multiply(sliced);
    total.left.data = products.data();
    const i32 team = team_for(total.slices / (total.results < 4096 ? 4 : 16));
    launch_teams("add_slices", team, total.slices, gathers_of(type_, team), total);
  }

  void launch_teams(std::string_view name, i32 team, i64 terms, f64 term_gathers,
                    cuda::MatmulArguments arguments) const {
    arguments.team = team;
    const i64 block_results = cuda::matmul_direct_threads / team, block_terms = block_results * (terms + 16);
    Cost cost = arithmetic_cost(type_, block_terms, 2 * block_terms);
    cost.operations += cuda::matmul_direct_threads * locating_operations(arguments.batch);
    cost.gathers = static_cast<f64>(block_results * terms) * term_gathers;
    launch(name, {{ceil_div(arguments.results, block_results)}, {cuda::matmul_direct_threads}}, cost, arguments);
  }

  void launch(std::string_view name, const Launch& shape, const Cost& each, cuda::MatmulArguments arguments) const {
    const Kernel kernel = device_.kernel(graft_cuda_linalg_matmul, text("{}_{}", name, name_of(type_)));
    device_.in_slices(shape.grid.x, each, [&](i64 first, i64 count) {
      arguments.first_block = first;
      device_.launch(kernel, {{count}, shape.block, shape.shared_bytes}, arguments);
    });
  }

  Device& device_;
  Type type_;
  cuda::MatmulArguments whole_;
};

class GpuLinalg final : public Linalg {
 public:
  explicit GpuLinalg(Device& device) : device_(device) {}

  void multiply(const View& left, const View& right, Update update, const View& result) override {
    Multiplication(device_, left, right, update, result).run();
  }

  void solve(const View& matrices, const View& sides, const View& result, const View& statuses) override {
    factor(false, matrices, sides, result, statuses);
  }

  void cholesky(const View& matrices, const View& result, const View& statuses) override {
    factor(true, matrices, matrices, result, statuses);
  }

 private:
  void factor(bool is_cholesky, const View& matrices, const View& sides, const View& result, const View& statuses) {
    const i64 size = matrices.shape.back(), columns = sides.shape.back();
    cuda::LinalgArguments arguments{.matrices = {matrices.data, matrix_row_stride(matrices), matrices.strides.back()},
                                    .sides = {sides.data, matrix_row_stride(sides), sides.strides.back()},
                                    .batch = batch_of(matrices, sides),
                                    .result = result.data,
                                    .statuses = statuses.as<i32>(),
                                    .columns = columns,
                                    .groups = std::max<i64>(ceil_div(columns, cuda::solve_group_columns), 1),
                                    .size = static_cast<i32>(size),
                                    .team = team_for(std::max(ceil_div(size, 2), columns)),
                                    .is_cholesky = is_cholesky};
    const i64 jobs = statuses.size() * arguments.groups, workspace = (size + 2) * (size | 1) * size_of(result.type);
    const i64 steps = (size + 1) * (size + 1) * (size + std::min<i64>(columns, cuda::solve_group_columns));
    Cost job_cost = arithmetic_cost(result.type, 8 * steps, steps / 8);
    job_cost.operations += arguments.team * locating_operations(arguments.batch);
    job_cost.gathers = static_cast<f64>(size * (size + std::min<i64>(columns, cuda::solve_group_columns)));
    // A lane's steps wait for each other, and a large workspace takes the room of more threads than its team has.
    const f64 lane_steps = static_cast<f64>(steps) / arguments.team;
    job_cost.serial = {.operations = 4 * lane_steps,
                       .f64_operations = part_of(result.type) == Type::f64 ? 2 * lane_steps : 0,
                       .gathers = lane_steps / 4};
    job_cost.threads = std::clamp<f64>(static_cast<f64>(workspace) / 192, arguments.team, 256);
    i64 launch_jobs = std::min(jobs, device_.items_per_launch(job_cost));

    // The largest c128 matrices do not fit the shared memory that every GPU has.
    constexpr i64 shared_bytes = 48 << 10, threads = 128;
    const i64 teams = std::clamp<i64>(shared_bytes / workspace, 1, threads / arguments.team);
    arguments.teams = static_cast<i32>(teams);
    Buffer workspaces;
    if (workspace > shared_bytes) {
      launch_jobs = std::min(launch_jobs, 4 * device_.properties().multiprocessors);
      workspaces = device_.allocate(launch_jobs * workspace);
      arguments.workspaces = workspaces.data();
    }
    const Kernel kernel = device_.kernel(graft_cuda_linalg, text("factor_{}", name_of(result.type)));
    for (; arguments.first_job < jobs; arguments.first_job = arguments.end_job) {
      arguments.end_job = std::min(arguments.first_job + launch_jobs, jobs);
      const i64 blocks = ceil_div(arguments.end_job - arguments.first_job, teams);
      device_.launch(kernel,
                     {{blocks}, {round_up(teams * arguments.team, 32)}, arguments.workspaces ? 0 : teams * workspace},
                     arguments);
      device_.end_slice(arguments.end_job - arguments.first_job, job_cost);
    }
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_linalg(Device& device) { return std::make_unique<GpuLinalg>(device); }

}  // namespace graft::gpu
