#include "tests/device/host_device.h"

#include <cstring>
#include <utility>

#include "host/pipeline/backend.h"
#include "kernels/bvh/compact_bvh.h"

namespace salvo {
namespace {

void count_call(DeviceLedger& ledger) {
  if (++ledger.calls == ledger.failing_call) throw BackendError("a planted failure");
}

class HostStream final : public DeviceStream {
 public:
  HostStream(DeviceLedger& ledger, Urgency urgency) : ledger_(&ledger), urgency_(urgency) {}
  ~HostStream() override { drain(); }

  void upload(void* device, const void* pinned, size_t bytes) override {
    enqueue([=] { std::memcpy(device, pinned, bytes); });
    ledger_->uploaded_bytes += bytes;
  }

  void download(void* pinned, const void* device, size_t bytes) override {
    enqueue([=] { std::memcpy(pinned, device, bytes); });
    ledger_->downloaded_bytes += bytes;
  }

  void launch(AnyStage any, const Count& count) override {
    any.visit([&]<class Stage>(const Stage& stage) {
      enqueue([stage, count] {
        for (uint32_t index = count.get(); index-- > 0;) {
          if constexpr (TracingStage<Stage>) {
            trace_one(stage, index, [](const MeshView& mesh, const auto& query) {
              return intersect_compact_bvh(mesh, query);
            });
          } else {
            stage(index);
          }
        }
      });
    });
    ++ledger_->launches[any.index];
    if (urgency_ == Urgency::kUrgent) ++ledger_->urgent_launches;
  }

  void exclusive_scan(uint32_t* values, uint32_t count, Arena& /*scratch*/) override {
    enqueue([=] {
      uint32_t total = 0;
      for (uint32_t& value : Span<uint32_t>{values, count}) total += std::exchange(value, total);
    });
  }

  void wait() override {
    count_call(*ledger_);
    ++ledger_->waits;
    drain();
  }

 private:
  void enqueue(std::function<void()> work) {
    count_call(*ledger_);
    queue_.push_back(std::move(work));
  }

  void drain() {
    for (const auto& work : std::exchange(queue_, {})) work();
  }

  DeviceLedger* ledger_;
  Urgency urgency_;
  std::vector<std::function<void()>> queue_;
};

class HostDevice final : public Device {
 public:
  explicit HostDevice(DeviceLedger& ledger) : ledger_(&ledger) {}

  [[nodiscard]] std::string name() const override { return "the host"; }

  [[nodiscard]] MemoryBlock allocate(MemoryKind /*kind*/, size_t bytes) override {
    constexpr std::align_val_t kAlignment{kBlockAlignment};
    count_call(*ledger_);
    auto* memory = static_cast<std::byte*>(::operator new(bytes, kAlignment));
    std::memset(memory, 0xa5, std::min(bytes, ledger_->most_filled_bytes));
    ++ledger_->allocations;
    ledger_->live_bytes += bytes;
    return {memory, [ledger = ledger_, bytes](std::byte* block) {
              ledger->live_bytes -= bytes;
              ++ledger->frees;
              if (std::this_thread::get_id() == ledger->creator) ++ledger->frees_by_creator;
              ::operator delete(block, kAlignment);
            }};
  }

  [[nodiscard]] std::unique_ptr<DeviceStream> make_stream(Urgency urgency) override {
    count_call(*ledger_);
    return std::make_unique<HostStream>(*ledger_, urgency);
  }

 private:
  DeviceLedger* ledger_;
};

}  // namespace

std::unique_ptr<Device> make_host_device(DeviceLedger& ledger) {
  return std::make_unique<HostDevice>(ledger);
}

}  // namespace salvo
