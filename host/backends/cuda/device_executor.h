#pragma once

#include "host/backends/cuda/scene_packer.h"

namespace salvo {

/// Runs stages on a device: the stream and the memory that one batch has to itself. After an
/// exception it must be destroyed.
class DeviceExecutor final : public Executor {
 public:
  DeviceExecutor(DeviceHeap& heap, Urgency urgency, const WorkSizes& sizes,
                 size_t least_block_bytes);

  void for_each(AnyStage stage, const Count& count) override;
  void exclusive_scan(uint32_t* values, uint32_t count) override;
  [[nodiscard]] WorkSizes sizes() const override { return sizes_; }

  [[nodiscard]] bool is_host() const override { return false; }
  [[nodiscard]] Arena& scratch() override { return scratch_; }
  [[nodiscard]] const SceneView* place(const Scene& scene) override { return packer_.pack(scene); }
  [[nodiscard]] Input<std::byte> input_bytes(size_t bytes) override {
    return upload_.reserve(bytes);
  }
  void copy_bytes_out(void* host, const void* from, size_t bytes) override;
  void wait() override;

  /// After a batch's last wait.
  void end_batch();

 private:
  struct Download {
    void* host;
    const std::byte* from;
    size_t bytes;
    const std::byte* pinned;
  };

  void queue_downloads();

  WorkSizes sizes_;
  Upload upload_;
  ScenePacker packer_;
  Arena scratch_;
  Arena pinned_;
  std::vector<Download> downloads_;
  /// Last, so that its work ends before the memory is freed.
  std::unique_ptr<DeviceStream> stream_;
};

}  // namespace salvo
