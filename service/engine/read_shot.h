#pragma once

#include "host/schedule/fire_work.h"
#include "salvo/v1/shot.pb.h"
#include "service/engine/field.h"

namespace salvo {

/// Errors name the field within the shot, so that they too are the same wherever it is in a batch.
[[nodiscard]] ShotSpec read_shot(const v1::Shot& message, const Setup& setup);

/// The same, where the id may be anything.
[[nodiscard]] ShotSpec read_unnumbered_shot(const v1::Shot& message, const Setup& setup,
                                            const Field& at);

}  // namespace salvo
