#include "host/backends/reference/plain_blast.h"

#include <algorithm>

namespace salvo {

std::vector<BlastVictim> blast_victims(const PlainTracer& tracer, const SceneView& scene,
                                       const Detonation& detonation) {
  const Blast& blast = scene.weapons[detonation.weapon].blast;
  const QueryFilter filter = filter_of(scene, detonation);
  const Vec3 position = detonation.position;
  Vec3 lifted = position;
  if (is_lifted(blast)) {
    lifted = tracer.trace(cover_filter(filter, 0), lift_line(scene.rules.space, blast, position),
                          lifted_position);
  }

  const auto measure = [&](const PosedEntity& entity, uint32_t part) {
    const MeshView* mesh = entity.body().parts[part].mesh;
    if (mesh == nullptr) return blasted_shape(entity, part, position);
    return blasted_mesh(entity, part, position,
                        tracer.search(*mesh, blast_query(entity, part, position, blast.radius)));
  };
  const auto is_reached = [&](uint32_t id, const BlastedPart& part) {
    for (uint32_t n = 0; n < cover_line_count(blast); ++n) {
      if (!tracer.trace(cover_filter(filter, id), cover_line(position, lifted, part, n),
                        is_hindered))
        return true;
    }
    return false;
  };

  std::vector<BlastVictim> victims;
  for_each_near_blast(filter, detonation, [&](Track track, float fraction) {
    const PosedEntity entity = posed(track, fraction);
    const Roles exposed = exposed_roles(entity);
    BlastedEntity found{kInfinity};
    for (uint32_t part = 0; part < entity.body().parts.size; ++part) {
      if (!has_part(entity, part, kBlastedRoles)) continue;
      const BlastedPart seen = measure(entity, part);
      if (seen.distance < found.distance) {
        found.distance = without_negative_zero(seen.distance);
        found.nearest_part = part;
      }
      if (!has_part(entity, part, exposed)) continue;
      found.parts += 1;
      found.reached_parts += is_reached(entity.state().id, seen) ? 1 : 0;
    }
    const BlastVictim victim = victim_of(blast, detonation, entity, found);
    if (victim.amount > 0) victims.push_back(victim);
  });
  std::ranges::sort(victims, {}, &BlastVictim::entity);
  return victims;
}

}  // namespace salvo
