#pragma once

#include "service/engine/calls.h"

namespace salvo {

inline constexpr uint32_t kDefaultTrials = 10000;

class EstimateCall final : public Call {
 public:
  EstimateCall(const Context& context, const v1::EstimateRequest& request,
               v1::EstimateResponse& response);
  void respond() override;

 private:
  const v1::EstimateRequest& request_;
  v1::EstimateResponse& response_;
};

}  // namespace salvo
