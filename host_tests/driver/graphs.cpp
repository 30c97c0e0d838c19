// The stand-in driver: graphs that are chains of kernels. A profile under TCC has none.
#include "machine.h"

struct CUgraphNode_st {
  CUfunction kernel;
  std::function<void()> work;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  CUgraph graph;
  std::map<CUgraphNode, CUgraphNode_st> nodes;
};

namespace {

CUresult set(CUgraphNode_st& node, const CUDA_KERNEL_NODE_PARAMS& call) {
  node.kernel = call.func;
  const ptx::Launch shape{{call.gridDimX, call.gridDimY, call.gridDimZ},
                          {call.blockDimX, call.blockDimY, call.blockDimZ},
                          call.sharedMemBytes,
                          {},
                          region_at};
  return prepare_launch(call.func, shape, call.kernelParams, node.work);
}

CUresult add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                  const CUDA_KERNEL_NODE_PARAMS& call) {
  if (!is_live(graph)) return breach("adding to a graph that is not live");
  if (graph->nodes.empty() ? count != 0 : count != 1 || *after != &graph->nodes.back())
    return breach("a graph that is no chain");
  return set(*(*node = &graph->nodes.emplace_back()), call);
}

CUresult change_node(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& call) {
  if (!is_live(executable) || !is_live(executable->graph) || !executable->nodes.contains(node))
    return breach("changing a node that is not live");
  if (executable->nodes[node].kernel != call.func) return breach("changing a node's kernel, which old drivers refuse");
  return set(executable->nodes[node], call);
}

CUresult launch_graph(CUgraphExec executable, CUstream stream) {
  if (!is_live(executable) || !is_live(stream)) return breach("launching a graph that is not live");
  ++machine().control.graph_launches;
  for (CUgraphNode_st& node : executable->graph->nodes) stream->add(executable->nodes[&node].work);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  STAND_IN(context, if (machine().profile->tcc) return CUDA_ERROR_NOT_SUPPORTED; *graph = make_object<CUgraph_st>());
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* call) {
  STAND_IN(context, return add_node(node, graph, after, count, *call));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
  STAND_IN(context, *executable = make_object<CUgraphExec_st>(); (*executable)->graph = graph;
           for (CUgraphNode_st& node
                : graph->nodes)(*executable)
               ->nodes[&node] = node);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* call) {
  STAND_IN(context, return change_node(executable, node, *call));
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  STAND_IN(context, return launch_graph(executable, stream));
}

CUresult cuGraphExecDestroy(CUgraphExec executable) { STAND_IN_FREES(context, return free_object(executable)); }
CUresult cuGraphDestroy(CUgraph graph) { STAND_IN_FREES(context, return free_object(graph)); }
