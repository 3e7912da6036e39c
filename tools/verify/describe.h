// Scenes that were made in code, as the API's messages.
#pragma once

#include "host/conformance/conformance_scene.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

[[nodiscard]] v1::PutMeshRequest upload_of(const MeshData& data);

/// Adds the body to the setup, with the meshes of its parts.
void add_body(const std::string& name, const Body& body, v1::Setup& setup);

void describe(const EntitySpec& entity, const std::string& body, v1::Entity& message);

/// Each names the conformance scene's level by its id, and brings all other meshes along.
struct ConformanceRequests {
  v1::FireRequest fire;
  v1::CastRequest cast;
  v1::SightRequest sight;
  v1::EstimateRequest estimate;  ///< Short bursts of a few of the shots that have a target.
};

[[nodiscard]] ConformanceRequests describe(const ConformanceScene& scene);

/// The same scene, to fly on all that `response` left in the air.
[[nodiscard]] v1::FireRequest resuming(v1::FireRequest request, const v1::FireResponse& response);

}  // namespace salvo
