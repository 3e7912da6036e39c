// What the page draws: meshes, posed entities and shots. tools/web/page/api.ts has the same types.
#pragma once

#include "tools/explain/flight_account.h"
#include "tools/web/json.h"

namespace salvo {

[[nodiscard]] Json mesh_json(const MeshData& mesh);

/// Its axes, its level and which materials can be seen through. Never its seeds.
[[nodiscard]] Json stage_json(const Setup& setup, const std::string& level_id);

/// Collects where every part of every entity is, frame by frame, as the engine poses it.
class Footage {
 public:
  /// The filter's entities, whether or not its shot could hit them.
  void add_frame(QueryFilter filter);
  void add_frame(Scene& scene, double time);

  [[nodiscard]] uint32_t frame_count() const { return frames_; }
  [[nodiscard]] Json json() const;

 private:
  /// An entity, for as long as it keeps its body and moves without a jump.
  struct Take {
    uint32_t entity;
    uint32_t team;
    uint32_t body;
    Vec3 eye;
    std::vector<uint32_t> disabled_parts;
    uint32_t first_frame;
    uint32_t frames;
    std::vector<Pose> poses;  ///< Its own and then its parts', for each frame; one if it is still.
  };

  void add_entity(const PosedEntity& entity);
  [[nodiscard]] uint32_t number_of(const Body& body);

  uint32_t frames_ = 0;
  std::vector<Take> takes_;
  std::map<uint32_t, size_t> last_take_of_;
  Json bodies_ = Json::array();
  std::map<const Body*, uint32_t> body_numbers_;
  /// Keeps those bodies alive, so that no other gets the same address.
  std::vector<std::shared_ptr<const Interval>> held_;
  std::map<const Mesh*, std::string> mesh_ids_;
};

/// The rays, hits, flights and blasts of a request's only shot, which must be valid. The request
/// has DETAIL_HITS.
[[nodiscard]] Json shot_json(const FireFunction& fire, const v1::FireRequest& request,
                             const v1::FireResponse& response, float blast_radius);

}  // namespace salvo
