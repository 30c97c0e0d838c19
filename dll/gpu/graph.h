#pragma once

#include "gpu/device.h"

struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;

namespace graft::gpu {

struct KernelCall {
  Kernel kernel = nullptr;
  Launch shape;
  std::vector<std::byte> arguments;
};

// Kernels that run one after another, for one call to the driver.
class Graph {
 public:
  // Null if the driver has no graphs.
  static std::unique_ptr<Graph> chain(Device& device, std::span<const KernelCall* const> calls);

  explicit Graph(Device& device) : device_(device) {}
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  // For later launches only.
  void change(int node, const KernelCall& call);
  void launch();

 private:
  Device& device_;
  CUgraph_st* graph_ = nullptr;
  CUgraphExec_st* executable_ = nullptr;
  std::vector<CUgraphNode_st*> nodes_;
};

}  // namespace graft::gpu
