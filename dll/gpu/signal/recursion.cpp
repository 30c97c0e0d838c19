// A filter is linear, so the state after a chunk of samples is what the chunk leaves in a filter at rest, plus a fixed
// matrix times the state before it. A first pass finds the former for every chunk at once, a scan adds the latter, and
// a second pass filters each chunk from its true state. With enough lines to fill the GPU, one pass does all.
//
// f32 data is filtered in pairs of f32. Their 48 bits keep a narrow filter accurate, at a fraction of what f64 costs on
// a GeForce.
#include "gpu/signal/recursion.h"

#include <bit>

GRAFT_CUDA_MODULE(signal_recursion);

namespace graft::gpu {
namespace {

constexpr i64 shortest_chunk = 32;
constexpr i64 longest_chunk = 2048;
constexpr i64 threads_per_processor = 768;

void set_number(f64& number, f64 value) { number = value; }
void set_number(cuda::Pair<f32>& number, f64 value) {
  number.high = static_cast<f32>(value);
  number.low = static_cast<f32>(value - number.high);
}

}  // namespace

// The stages that one launch applies.
struct Recursion::Group {
  Cascade cascade;
  std::span<const f64> scales;
  f64 input_scale;
  Type type;
  i64 rows;

  template <class Number>
  cuda::Sections<Number> sections(const cuda::Chunks& chunks) const {
    cuda::Sections<Number> job{chunks};
    for (i64 s = 0; s < cascade.stages(); ++s) {
      const f64 gain = scales[s] / (s == 0 ? input_scale : scales[s - 1]);
      for (int k = 0; k < 3; ++k) set_number(job.coefficients[s][k], gain * cascade.b(s)[k]);
      for (int k = 1; k < 3; ++k) set_number(job.coefficients[s][2 + k], -cascade.a(s)[k]);
      job.scales[s] = scales[s];
    }
    return job;
  }

  cuda::DirectForm direct_form(const cuda::Chunks& chunks) const {
    cuda::DirectForm job{chunks};
    for (i64 k = 0; k <= cascade.order; ++k) {
      job.b[k] = cascade.b(0)[k];
      job.minus_a[k] = -cascade.a(0)[k];
    }
    return job;
  }
};

void Recursion::run(const View& in, const View& out, const Cascade& cascade, const View& before, const View& after,
                    bool backward) {
  const i64 size = in.shape[1], length = chunk_length(in, cascade), count = ceil_div(size, length);
  const i64 most_states = std::min<i64>(cascade.stages(), cuda::most_sections) * cascade.order;
  const Buffer links = device_.allocate(in.shape[0] * (count - 1) * in.shape[2] * most_states * size_of(Type::f64));
  const std::vector<f64> scales = cascade.order == 2 ? section_scales(cascade) : std::vector<f64>{1};
  for (i64 stage = 0; stage < cascade.stages(); stage += cuda::most_sections) {
    const i64 end = std::min<i64>(stage + cuda::most_sections, cascade.stages());
    const Group group{{cascade.order, {cascade.b(stage), cascade.b(end)}},
                      std::span(scales).subspan(stage),
                      stage == 0 ? 1 : scales[stage - 1],
                      in.type,
                      in.shape[0]};
    cuda::Chunks chunks{.in = stage == 0 ? in.data : out.data,
                        .before = before.as<f64>() + stage * before.strides[0],
                        .after = after.as<f64>() + stage * before.strides[0],
                        .links = reinterpret_cast<f64*>(links.data()),
                        .size = size,
                        .width = in.shape[2],
                        .length = length,
                        .chunks = count,
                        .stage_stride = before.strides[0],
                        .states = static_cast<i32>(group.cascade.states()),
                        .backward = backward};
    if (count > 1) {
      filter_chunks(group, chunks);
      join_links(group, chunks);
    }
    chunks.out = out.data;
    filter_chunks(group, chunks);
  }
}

// A power of two, unless it is the whole line.
i64 Recursion::chunk_length(const View& signals, const Cascade& cascade) const {
  const i64 size = signals.shape[1];
  const i64 share = signals.size() / (device_.properties().multiprocessors * threads_per_processor);
  // Two passes cost more than a GPU that is partly idle.
  if (size <= std::min(4 * share, longest_chunk)) return size;
  // The links take less room than the signal, and the scan less time than the passes.
  const i64 least = std::max(shortest_chunk, 4 * std::min(cascade.states(), std::max<i64>(cascade.order, 16)));
  return std::min(static_cast<i64>(std::bit_ceil<u64>(std::clamp(share * 2 / 3, least, longest_chunk))), size);
}

void Recursion::filter_chunks(const Group& group, const cuda::Chunks& chunks) {
  const bool is_paired = group.type == Type::f32;
  const auto samples = static_cast<f64>(chunks.length), products = 3 * samples * chunks.states;
  const f64 operations = 20 * samples + (is_paired ? 10 : 1) * products, f64_operations = is_paired ? 0 : products;
  const Cost each{.operations = operations,
                  .f64_operations = f64_operations,
                  .bytes = 2 * samples * static_cast<f64>(size_of(group.type)),
                  .serial = {.operations = operations / 4, .f64_operations = f64_operations / 4},
                  .threads = 1};
  const i64 threads = group.rows * (chunks.chunks - (chunks.out ? 0 : 1)) * chunks.width;
  const auto launch = [&](const char* name, auto job) {
    Kernel kernel = device_.kernel(graft_cuda_signal_recursion, name);
    device_.in_slices(threads, each, [&](i64 first, i64 count) {
      job.chunks.begin = first;
      job.chunks.end = first + count;
      device_.launch(kernel, {{ceil_div(count, cuda::recursion_threads)}, {cuda::recursion_threads}}, job);
    });
  };
  if (group.cascade.order != 2)
    launch("direct_form", group.direct_form(chunks));
  else if (is_paired)
    launch("sections_f32", group.sections<cuda::Pair<f32>>(chunks));
  else
    launch("sections_f64", group.sections<f64>(chunks));
}

void Recursion::join_links(const Group& group, const cuda::Chunks& chunks) {
  if (chunks.chunks == 2) return;
  i64 levels = 1;
  for (i64 count = chunks.chunks - 1; count > cuda::links_per_group; count = (count - 1) / cuda::links_per_group)
    ++levels;
  const auto table = steps_.get(std::tuple(group.cascade, chunks.length, levels), [&] {
    return std::make_shared<StepTable>(steps_of_silence(group.cascade, chunks.length, levels));
  });
  const auto bytes = static_cast<i64>(std::span(*table).size_bytes());
  const Buffer steps = device_.allocate(bytes);
  device_.upload(steps.data(), HostView::of_bytes(table->data(), bytes));
  join_level({.links = chunks.links,
              .step = reinterpret_cast<const cuda::Pair<f64>*>(steps.data()),
              .count = chunks.chunks - 1,
              .width = chunks.width,
              .states = chunks.states,
              .lanes = static_cast<i32>(std::bit_ceil<u32>(chunks.states)),
              .is_exact = group.type == Type::f64},
             group.rows);
}

void Recursion::join_level(cuda::Linking job, i64 rows) {
  job.groups = ceil_div(job.count, cuda::links_per_group);
  const Buffer totals = device_.allocate(rows * (job.groups - 1) * job.width * job.states * size_of(Type::f64));
  job.totals = reinterpret_cast<f64*>(totals.data());
  Kernel kernel = device_.kernel(graft_cuda_signal_recursion, "join_links");
  const f64 products = cuda::links_per_group * job.states * job.lanes;
  const Cost each{.operations = 30 * products,
                  .f64_operations = (job.is_exact ? 12 : 1) * products,
                  .bytes = 16.0 * cuda::links_per_group * job.states};
  const auto launch = [&](bool is_summing) {
    job.is_summing = is_summing;
    device_.in_slices(rows * (job.groups - is_summing) * job.width, each, [&](i64 first, i64 count) {
      job.begin = first;
      job.end = first + count;
      device_.launch(kernel, {{ceil_div(count * job.lanes, cuda::recursion_threads)}, {cuda::recursion_threads}}, job);
    });
  };
  if (job.groups > 1) launch(true);
  if (job.groups > 2) {
    cuda::Linking above = job;
    above.links = job.totals;
    above.count = job.groups - 1;
    above.step += i64{job.states} * job.states;
    join_level(above, rows);
  }
  launch(false);
}

}  // namespace graft::gpu
