#include "bench/gpu/contenders.h"

#include "bench/gpu/baseline_kernel.h"
#include "host/backends/cuda/cuda_check.h"
#include "host/bvh/binary_builder.h"

namespace salvo {
namespace {

std::vector<BaselineNode> baseline_nodes(const BinaryBvh& bvh) {
  std::vector<BaselineNode> nodes;
  const auto add = [&](const auto& self, const BinaryNode& node) -> uint32_t {
    if (node.is_leaf()) return kLeafBit | node.first << kBaselineCountBits | node.triangle_count;
    const size_t index = nodes.size();
    nodes.emplace_back();
    const BinaryNode& first = bvh.nodes[node.first];
    const BinaryNode& second = bvh.nodes[node.first + 1];
    const BaselineNode made{{first.box, second.box}, {self(self, first), self(self, second)}, {}};
    nodes[index] = made;
    return static_cast<uint32_t>(index);
  };
  const BinaryNode& root = bvh.nodes.at(0);
  const uint32_t reference = add(add, root);
  if (root.is_leaf()) nodes.push_back({{root.box, root.box}, {reference, kLeafBit}, {}});
  return nodes;
}

template <class T>
std::shared_ptr<T> copy_to_device(const std::vector<T>& items) {
  T* memory = nullptr;
  check_cuda(cudaMalloc(reinterpret_cast<void**>(&memory), items.size() * sizeof(T)),
             "to allocate device memory");
  std::shared_ptr<T> copy(memory, cudaFree);
  check_cuda(cudaMemcpy(memory, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice),
             "to copy to the device");
  check_cuda(cudaDeviceSynchronize(), "to copy to the device");
  return copy;
}

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "to create an event");
  return {event, cudaEventDestroy};
}

}  // namespace

TraceLauncher make_baseline_launcher(const Mesh& level) {
  const BinaryBvh bvh = build_binary_bvh(
      level.view(), {.max_leaf_triangles = 4, .block_triangles = 1, .node_cost = 1});
  const std::vector<BaselineNode> nodes = baseline_nodes(bvh);
  std::vector<CompactTriangle> triangles;
  triangles.reserve(bvh.triangles.size());
  for (const uint32_t index : bvh.triangles) {
    triangles.push_back({triangle_of(level.view(), index), index});
  }
  return [on_device = std::pair(copy_to_device(nodes), copy_to_device(triangles))](
             const TraceLevel& stage, const Count& count, cudaStream_t stream) {
    check_cuda(
        launch_baseline({on_device.first.get(), on_device.second.get()}, stage, count, stream),
        "to launch the baseline");
  };
}

size_t used_device_bytes() {
  size_t free = 0;
  size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "to measure its memory");
  return total - free;
}

Contender::Contender(TraceLauncher trace)
    : start_(make_event()),
      end_(make_event()),
      backend_(
          make_cuda_device([this, trace = std::move(trace)](
                               const TraceLevel& stage, const Count& count, cudaStream_t stream) {
            check_cuda(cudaEventRecord(start_.get(), stream), "to record an event");
            trace(stage, count, stream);
            check_cuda(cudaEventRecord(end_.get(), stream), "to record an event");
          })) {}

double Contender::kernel_seconds() const {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()), "to read its clock");
  return milliseconds / 1000.0;
}

}  // namespace salvo
