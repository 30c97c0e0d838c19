#include "gpu/graph.h"

#include "gpu/driver.h"

namespace graft::gpu {
namespace {

struct KernelNode : CUDA_KERNEL_NODE_PARAMS {
  KernelNode(const KernelCall& call, const u32* own_latch)
      : CUDA_KERNEL_NODE_PARAMS{}, latch(own_latch), parameters{const_cast<std::byte*>(call.arguments.data()), &latch} {
    const auto& [grid, block, shared_bytes] = call.shape;
    func = call.kernel;
    gridDimX = grid.x, gridDimY = grid.y, gridDimZ = grid.z;
    blockDimX = block.x, blockDimY = block.y, blockDimZ = block.z;
    sharedMemBytes = shared_bytes;
    kernelParams = parameters.data();
  }

  const u32* latch;
  std::array<void*, 2> parameters;
};

}  // namespace

std::unique_ptr<Graph> Graph::chain(Device& device, std::span<const KernelCall* const> calls) {
  if (!driver().has_graphs) return nullptr;
  const Card::Current current(device.card());
  auto made = std::make_unique<Graph>(device);
  const CUresult result = driver().cuGraphCreate(&made->graph_, 0);
  if (result == CUDA_ERROR_NOT_SUPPORTED) return nullptr;
  check(result, "cuGraphCreate");
  made->nodes_.resize(calls.size());
  for (std::size_t at = 0; at < calls.size(); ++at) {
    const KernelNode node(*calls[at], device.backlog().latch());
    GRAFT_DRIVER(cuGraphAddKernelNode_v2, &made->nodes_[at], made->graph_, at > 0 ? &made->nodes_[at - 1] : nullptr,
                 at > 0 ? 1 : 0, &node);
  }
  GRAFT_DRIVER(cuGraphInstantiateWithFlags, &made->executable_, made->graph_, 0);
  return made;
}

Graph::~Graph() {
  const Card::Current current(device_.card(), std::nothrow);
  if (executable_) started_driver().cuGraphExecDestroy(executable_);
  if (graph_) started_driver().cuGraphDestroy(graph_);
}

void Graph::change(int node, const KernelCall& call) {
  const Card::Current current(device_.card());
  const KernelNode changed(call, device_.backlog().latch());
  GRAFT_DRIVER(cuGraphExecKernelNodeSetParams_v2, executable_, nodes_[node], &changed);
}

void Graph::launch() {
  const Card::Current current(device_.card());
  device_.backlog().before_launch(device_.launch_seconds / 2);
  GRAFT_DRIVER(cuGraphLaunch, executable_, static_cast<CUstream>(device_.stream()));
  device_.launches += std::ssize(nodes_);
  ++device_.submissions;
}

}  // namespace graft::gpu
