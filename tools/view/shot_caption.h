// The two lines under the picture of a shot.
#pragma once

#include "tools/explain/shot_account.h"

namespace salvo::view {

struct ShotCaption {
  std::string summary;  ///< Who fired what, and when.
  std::string verdict;  ///< Whom it hit, or why it missed.
};

[[nodiscard]] ShotCaption caption_of(const v1::Shot& shot, const v1::ShotResult& result,
                                     const ShotAccount& account, Space space);

}  // namespace salvo::view
