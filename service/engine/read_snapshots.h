#pragma once

#include "host/scene/history.h"
#include "service/engine/read_setup.h"

namespace salvo {

using Snapshots = google::protobuf::RepeatedPtrField<v1::Snapshot>;
using Rejections = google::protobuf::RepeatedPtrField<v1::Rejection>;

/// Appends a request's snapshots to `history`. A bad entity is an error, unless `rejected` is
/// given: it is then left out and listed there.
void read_snapshots(const Snapshots& snapshots, const LoadedSetup& loaded, const Limits& limits,
                    History& history, Rejections* rejected = nullptr);

}  // namespace salvo
