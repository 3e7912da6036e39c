// Requests in JSON files, where a path to a level may stand for a mesh id.
#pragma once

#include "host/formats/level_file.h"
#include "service/engine/endpoint.h"
#include "service/engine/mesh_store.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"

namespace salvo {

template <class Request>
[[nodiscard]] Request read_request(const std::string& file) {
  Request request;
  read_json(read_text(file), display_name(file), request);
  return request;
}

/// Uploads each level file that a setup names, and puts its id in the name's place. Returns their
/// meshes by id.
inline std::map<std::string, MeshData> upload_named_files(Endpoint& endpoint,
                                                          const std::filesystem::path& request_file,
                                                          v1::Setup& setup) {
  std::map<std::string, MeshData> meshes;
  std::map<std::string, std::string> ids;
  const auto resolve = [&](std::string& name) {
    if (name.empty() || has_mesh_id_form(name)) return;
    std::string& id = ids[name];
    if (id.empty()) {
      MeshData mesh = read_level(request_file.parent_path() / name);
      id = endpoint.put_mesh(upload_of(mesh)).id();
      meshes[id] = std::move(mesh);
    }
    name = id;
  };
  resolve(*setup.mutable_level());
  for (auto& [name, body] : *setup.mutable_bodies()) {
    for (v1::Part& part : *body.mutable_parts()) {
      if (part.has_mesh()) resolve(*part.mutable_mesh());
    }
  }
  return meshes;
}

}  // namespace salvo
