#include "host/backends/cuda/lazy_free_device.h"

#include <future>

namespace salvo {

LazyFreeDevice::~LazyFreeDevice() {
  if (!inner_->is_stuck()) return;
  [[maybe_unused]] const TaskQueue* blocked = freeing_.release();
  [[maybe_unused]] const Device* in_use = inner_.release();
}

MemoryBlock LazyFreeDevice::allocate(MemoryKind kind, size_t bytes) {
  auto block = std::make_shared<MemoryBlock>(inner_->allocate(kind, bytes));
  return {block->get(), [this, block](std::byte* /*memory*/) {
            try {
              freeing_->post([block] { block->reset(); });
            } catch (const std::bad_alloc&) {
              block->reset();
            }
          }};
}

void LazyFreeDevice::wait_for_frees() {
  if (is_stuck()) return;
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> freed = done->get_future();
  freeing_->post([done] { done->set_value(); });
  (void)freed.wait_for(std::chrono::seconds(1));
}

}  // namespace salvo
