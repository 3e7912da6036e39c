#pragma once

#include "host/schedule/fire_work.h"
#include "salvo/v1/shot.pb.h"
#include "service/engine/field.h"

namespace salvo {

/// In `ignore`, or in `present`.
inline constexpr size_t kMaxListedIds = 1024;

/// Errors name fields relative to the shot, so they do not depend on its place in a batch.
[[nodiscard]] ShotSpec read_shot(const v1::Shot& message, const Setup& setup);

/// The same, but any id is accepted.
[[nodiscard]] ShotSpec read_unnumbered_shot(const v1::Shot& message, const Setup& setup,
                                            const Field& at);

[[nodiscard]] RecoilState read_recoil_state(const v1::RecoilState& message, const Field& at);

}  // namespace salvo
