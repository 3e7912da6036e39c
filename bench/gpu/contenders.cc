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

struct BaselineMemory {
  std::unique_ptr<Device> device = make_cuda_device();
  Upload upload{*device, kBlockForEachArray};
};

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
  const auto memory = std::make_shared<BaselineMemory>();
  const BaselineBvhView view{memory->upload.put(nodes.data(), nodes.size()),
                             memory->upload.put(triangles.data(), triangles.size())};
  memory->upload.make_resident();
  return [memory, view](const RayQueue& queue, uint32_t most_rays, cudaStream_t stream) {
    check_cuda(launch_baseline(view, queue, most_rays, stream), "to launch the baseline");
  };
}

Contender::Contender(TraceLauncher trace)
    : start_(make_event()),
      end_(make_event()),
      backend_(make_cuda_device([this, trace = std::move(trace)](
                                    const RayQueue& queue, uint32_t rays, cudaStream_t stream) {
        check_cuda(cudaEventRecord(start_.get(), stream), "to record an event");
        trace(queue, rays, stream);
        check_cuda(cudaEventRecord(end_.get(), stream), "to record an event");
      })) {}

double Contender::kernel_seconds() const {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()), "to read its clock");
  return milliseconds / 1000.0;
}

}  // namespace salvo
