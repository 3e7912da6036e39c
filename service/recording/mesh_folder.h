#pragma once

#include <filesystem>

#include "service/engine/mesh_store.h"

namespace salvo {

/// Has the store save each mesh in `folder`, and look there for those that it lacks. Call it before
/// the store is in use. Servers may share a folder, which is kept to the store's limit of bytes.
/// Throws FileError if the folder cannot be made; later faults go to `warn`, on any thread.
void keep_meshes_in(MeshStore& store, const std::filesystem::path& folder,
                    std::function<void(const std::string&)> warn);

}  // namespace salvo
