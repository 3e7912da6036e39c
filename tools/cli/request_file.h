// Requests in JSON files, where a path to a level may stand for a mesh id.
#pragma once

#include "service/engine/endpoint.h"
#include "service/engine/mesh_store.h"
#include "tools/cli/level_flags.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"

namespace salvo {

template <class Request>
[[nodiscard]] Request read_request(const std::string& file, std::string_view text) {
  Request request;
  read_json(text, display_name(file), request);
  return request;
}

/// One selection serves a level and its props, and most props have no collision geometry, nor a
/// name that the level's patterns match.
[[nodiscard]] inline MeshData load_part_mesh(const LevelArgument& part) {
  try {
    return load_level(part);
  } catch (const EmptySelection& error) {
    print_warning(std::string(error.what()) + "; as it is a part's mesh, all of it is read");
    return read_level(part.file);
  }
}

/// Uploads each level file that a setup names, and puts its id in the name's place. Returns their
/// meshes by id.
inline std::map<std::string, MeshData> upload_named_files(Endpoint& endpoint,
                                                          const std::filesystem::path& request_file,
                                                          const Selection& selection,
                                                          v1::Setup& setup) {
  std::map<std::string, MeshData> meshes;
  std::map<std::string, std::string> ids;
  const auto resolve = [&](std::string& name, const auto& load) {
    if (name.empty() || has_mesh_id_form(name)) return;
    std::string& id = ids[name];
    if (id.empty()) {
      MeshData mesh = load(LevelArgument{request_file.parent_path() / name, selection});
      id = endpoint.put_mesh(upload_of(mesh)).id();
      meshes[id] = std::move(mesh);
    }
    name = id;
  };
  resolve(*setup.mutable_level(), load_level);
  for (auto& [name, body] : *setup.mutable_bodies()) {
    for (v1::Part& part : *body.mutable_parts()) {
      if (part.has_mesh()) resolve(*part.mutable_mesh(), load_part_mesh);
    }
  }
  if (meshes.empty()) refuse_selection(selection, "the request names none");
  return meshes;
}

}  // namespace salvo
