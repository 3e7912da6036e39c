// Blasts as a wavefront: they spawn lines to the parts of entities near them, and reduce those to
// victims.
#pragma once

#include "kernels/ballistics/blast.h"
#include "kernels/pipeline/intersect_stages.h"

namespace salvo {

/// Consecutive detonations of one task.
struct BlastSlice {
  const SceneView* scene;
  const Detonation* detonations;
  uint32_t first;  ///< Among those of all slices.
};

struct BlastSite {
  const SceneView* scene;
  const Detonation* detonation;
  Vec3 lifted;

  [[nodiscard]] SALVO_HD const Blast& blast() const {
    return scene->weapons[detonation->weapon].blast;
  }
};

/// An entity near a blast.
struct BlastCandidate {
  PosedEntity entity;
  uint32_t site;
  Roles exposed;
  uint64_t nearest;  ///< The bits of the least distance, above that part's index.
  uint32_t parts;
  uint32_t reached_parts;
};

struct CandidatePart {
  BlastedPart seen;
  uint32_t candidate;
  uint32_t part;
  uint32_t is_reached;
};

struct BlastWork {
  BlastSite* sites;
  Queue<BlastCandidate> candidates;
  QueryFilter* cover_filters;  ///< For each candidate.
  Queue<CandidatePart> parts;

  SALVO_HD void measure(CandidatePart& part, const BlastedPart& seen) const {
    part.seen = seen;
    lower_to(&candidates[part.candidate].nearest,
             uint64_t{bits_of_float(without_negative_zero(seen.distance))} << 32U | part.part);
  }

  [[nodiscard]] SALVO_HD static float distance_of(const BlastCandidate& candidate) {
    return float_from_bits(static_cast<uint32_t>(candidate.nearest >> 32U));
  }
};

/// For each detonation.
struct BeginBlasts {
  Span<const BlastSlice> slices;
  uint32_t first_site;  ///< Among all of the piece.
  BlastWork work;
  RayQueue lift_lines;  ///< A line's filter index is its site's.
  QueryFilter* lift_filters;

  SALVO_HD void operator()(uint32_t index) const {
    const BlastSlice& slice = slices[slice_holding(first_site + index, slices)];
    const Detonation& detonation = slice.detonations[first_site + index - slice.first];
    const BlastSite site = work.sites[index] = {slice.scene, &detonation, detonation.position};
    const QueryFilter filter = filter_of(*slice.scene, detonation);
    if (is_lifted(site.blast())) {
      lift_filters[index] = cover_filter(filter, 0);
      lift_lines.push(lift_line(slice.scene->rules.space, site.blast(), detonation.position),
                      index);
    }
    for_each_near_blast(filter, detonation, [&](Track track, float fraction) {
      if (BlastCandidate* candidate = work.candidates.append()) {
        candidate->entity.track = track;
        candidate->entity.fraction = fraction;
        candidate->site = index;
      }
    });
  }
};

/// The responder of a lift line.
struct LiftBlast {
  BlastSite* sites;
  const uint32_t* line_sites;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    const Vec3 lifted = lifted_position(crossings);
    if (!crossings.ran_out()) sites[line_sites[line]].lifted = lifted;
  }
};

/// For each candidate: poses it, and lists its parts.
struct PoseCandidates {
  BlastWork work;

  SALVO_HD void operator()(uint32_t index) const {
    BlastCandidate& candidate = work.candidates[index];
    const PosedEntity entity = posed(candidate.entity.track, candidate.entity.fraction);
    const BlastSite site = work.sites[candidate.site];
    work.cover_filters[index] =
        cover_filter(filter_of(*site.scene, *site.detonation), entity.state().id);
    const Roles exposed = exposed_roles(entity);
    uint32_t count = 0;
    uint32_t exposed_count = 0;
    for (uint32_t part = 0; part < entity.body().parts.size; ++part) {
      count += has_part(entity, part, kBlastedRoles) ? 1 : 0;
      exposed_count += has_part(entity, part, exposed) ? 1 : 0;
    }
    candidate = {entity,        candidate.site,
                 exposed,       uint64_t{bits_of_float(kInfinity)} << 32U,
                 exposed_count, 0};
    CandidatePart* next = work.parts.append(count);
    for (uint32_t part = 0; part < entity.body().parts.size && next != nullptr; ++part) {
      if (has_part(entity, part, kBlastedRoles)) *next++ = {{}, index, part, 0};
    }
  }
};

/// For each part.
struct MeasureShapes {
  BlastWork work;
  Queue<uint32_t> meshes;

  SALVO_HD void operator()(uint32_t index) const {
    CandidatePart& part = work.parts[index];
    const BlastCandidate& candidate = work.candidates[part.candidate];
    if (candidate.entity.body().parts[part.part].mesh != nullptr) return meshes.push(index);
    work.measure(part, blasted_shape(candidate.entity, part.part,
                                     work.sites[candidate.site].detonation->position));
  }
};

/// A tracing stage, for each part that is a mesh.
struct MeasureMeshes {
  BlastWork work;
  const uint32_t* meshes;
  uint32_t* searches_taken;

  [[nodiscard]] SALVO_HD uint32_t* taken() const { return searches_taken; }

  [[nodiscard]] SALVO_HD Traversal<ProximityQuery> begin(uint32_t index) const {
    const CandidatePart& part = work.parts[meshes[index]];
    const BlastCandidate& candidate = work.candidates[part.candidate];
    const BlastSite& site = work.sites[candidate.site];
    return {
        candidate.entity.body().parts[part.part].mesh,
        blast_query(candidate.entity, part.part, site.detonation->position, site.blast().radius)};
  }

  SALVO_HD bool finish(uint32_t index, TriangleHit nearest) const {
    CandidatePart& part = work.parts[meshes[index]];
    const BlastCandidate& candidate = work.candidates[part.candidate];
    work.measure(part, blasted_mesh(candidate.entity, part.part,
                                    work.sites[candidate.site].detonation->position, nearest));
    return false;
  }
};

/// For each part. The first round tries one line, which settles most, and the second the others.
struct QueueCoverLines {
  BlastWork work;
  bool is_first_round;
  RayQueue lines;
  uint32_t* line_parts;

  SALVO_HD void operator()(uint32_t index) const {
    const CandidatePart& part = work.parts[index];
    const BlastCandidate& candidate = work.candidates[part.candidate];
    const BlastSite& site = work.sites[candidate.site];
    const Blast& blast = site.blast();
    const bool is_settled = blast.cover == Cover::kIgnored || part.is_reached != 0 ||
                            (blast.cover == Cover::kAny && candidate.reached_parts > 0);
    if (is_settled || !(BlastWork::distance_of(candidate) <= blast.radius) ||
        (role_bit(candidate.entity.body().parts[part.part].role) & candidate.exposed) == 0)
      return;
    for (uint32_t n = is_first_round ? 0 : 1; n < (is_first_round ? 1 : cover_line_count(blast));
         ++n) {
      const uint32_t line = lines.push(
          cover_line(site.detonation->position, site.lifted, part.seen, n), part.candidate);
      if (line != kNone) line_parts[line] = index;
    }
  }
};

/// The responder of a cover line.
struct TryCoverLine {
  BlastWork work;
  const uint32_t* line_parts;

  SALVO_HD void operator()(uint32_t line, TriangleHit level, CrossingList& crossings) const {
    if (level.triangle != kNone && hinders(crossings.scene(), level_crossing(level))) return;
    if (is_hindered(crossings) || crossings.ran_out()) return;
    CandidatePart& part = work.parts[line_parts[line]];
    if (fetch_or(&part.is_reached, 1) == 0)
      fetch_add(&work.candidates[part.candidate].reached_parts, 1);
  }
};

/// For each candidate.
struct ReduceVictims {
  BlastWork work;
  Queue<BlastVictim> victims;
  uint32_t first_site;  ///< Among all of the piece.

  SALVO_HD void operator()(uint32_t index) const {
    const BlastCandidate& candidate = work.candidates[index];
    const BlastSite& site = work.sites[candidate.site];
    BlastVictim victim =
        victim_of(site.blast(), *site.detonation, candidate.entity,
                  {BlastWork::distance_of(candidate), static_cast<uint32_t>(candidate.nearest),
                   candidate.parts, candidate.reached_parts});
    victim.detonation = first_site + candidate.site;
    if (victim.amount > 0) victims.push(victim);
  }
};

}  // namespace salvo
