// Likely mistakes in a setup's names of materials and zones. They follow from the request and the
// setup alone, so a match that moves to another stream gets the same ones.
#pragma once

#include "service/engine/read_setup.h"

namespace salvo {

using Warnings = google::protobuf::RepeatedPtrField<std::string>;

/// `loaded` was read from `message`.
void warn_of_setup(const LoadedSetup& loaded, const v1::Setup& message, Warnings& warnings);

/// For the setup and bodies that this tick sends, if any. `loaded` includes them.
void warn_of_tick(const LoadedSetup& loaded, const v1::PlayRequest& request, Warnings& warnings);

}  // namespace salvo
