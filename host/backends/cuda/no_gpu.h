#pragma once

#include "host/pipeline/backend.h"

namespace salvo {

/// Why no GPU is used.
class NoGpu : public BackendError {
 public:
  enum Reason : uint8_t { kNoCudaBuild, kNoDriver, kNoDevice, kSlower, kOldDriver, kFailed };
  static constexpr const char* kReasonNames[] = {"no_cuda_build", "no_driver",  "no_device",
                                                 "slower",        "old_driver", "failed"};

  NoGpu(Reason why, const std::string& message) : BackendError(message), reason(why) {}

  /// Whether there is nothing for an operator to fix.
  [[nodiscard]] bool is_usual() const { return reason < kOldDriver; }

  Reason reason;
};

}  // namespace salvo
