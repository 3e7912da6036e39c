#pragma once

#include "service/recording/recorded_shot.h"

namespace salvo {

struct ShotVerdict {
  std::string text;  ///< The explanation, and whether the server gave the same answer.
  bool differs;
};

[[nodiscard]] ShotVerdict verdict_on(const RecordedShot& shot, const Context& context,
                                     Backend& backend);

}  // namespace salvo
