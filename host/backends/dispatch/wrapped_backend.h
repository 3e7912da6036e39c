#pragma once

#include "host/backends/dispatch/backend_events.h"

namespace salvo {

/// A decorator that forwards everything but `run` to another backend.
class WrappedBackend : public Backend {
 public:
  explicit WrappedBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::string name() const final { return inner_->name(); }
  [[nodiscard]] std::string device() const final { return inner_->device(); }
  [[nodiscard]] bool is_offloaded() const final { return inner_->is_offloaded(); }
  [[nodiscard]] bool stays_on_host(size_t cost) const final { return inner_->stays_on_host(cost); }
  void prepare(const SharedMesh& mesh) final { inner_->prepare(mesh); }

 protected:
  std::unique_ptr<Backend> inner_;
};

/// Times each batch that succeeds.
class MeteredBackend final : public WrappedBackend {
 public:
  MeteredBackend(std::unique_ptr<Backend> inner, BatchMeter meter)
      : WrappedBackend(std::move(inner)), meter_(std::move(meter)) {}

  void run(const Batch& batch) override {
    const auto start = std::chrono::steady_clock::now();
    inner_->run(batch);
    meter_(batch, std::chrono::steady_clock::now() - start);
  }

 private:
  BatchMeter meter_;
};

}  // namespace salvo
