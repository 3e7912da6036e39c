#include "tools/hitboxes/main_bones.h"

#include <algorithm>
#include <map>

namespace salvo {
namespace {

/// The least fraction of the skin that earns a hitbox, by whether the bone's name is known.
constexpr double kLeastKnownFraction = 0.001;
constexpr double kLeastUnknownFraction = 0.015;

/// Rigify's DEF-spine.004 and .005 are the neck, and .006 the head.
void find_rigify_head(const std::vector<LevelNode>& nodes, std::vector<BoneRole>& roles) {
  for (size_t n = 0; n < nodes.size(); ++n) {
    if (roles[n].kind != BoneKind::kSpine) continue;
    const std::vector<std::string> words = words_of_bone(nodes[n].name);
    const auto spine = std::ranges::find(words, "spine");
    if (words.end() - spine < 2) continue;
    if (spine[1] == "004" || spine[1] == "005") roles[n].kind = BoneKind::kNeck;
    if (spine[1] == "006") roles[n].kind = BoneKind::kHead;
  }
}

std::vector<BoneRole> name_roles(const std::vector<LevelNode>& nodes,
                                 const std::vector<BoneSkin>& skins) {
  using enum BoneKind;
  std::vector<BoneRole> roles;
  bool has_skinned_head = false;
  for (uint32_t n = 0; n < nodes.size(); ++n) {
    roles.push_back({kind_of_bone(nodes[n].name), n});
    has_skinned_head = has_skinned_head || (roles[n].kind == kHead && skins[n].fraction > 0);
  }
  if (!has_skinned_head) find_rigify_head(nodes, roles);

  std::vector<bool> is_below_bone(nodes.size());
  std::vector<bool> has_head_below(nodes.size());
  for (size_t n = nodes.size(); n-- > 0;) {
    const uint32_t parent = nodes[n].parent;
    if (parent == kNoNode) continue;
    BoneKind& own = roles[n].kind;
    // Khronos's samples end the neck in a second neck joint, which is the head.
    if (!has_skinned_head && own == kNeck && roles[parent].kind == kNeck && !has_head_below[n])
      own = kHead;
    if (own == kHead || has_head_below[n]) has_head_below[parent] = true;
    if (own == kForearm && roles[parent].kind == kShoulder) roles[parent].kind = kUpperArm;
  }
  for (size_t n = 0; n < nodes.size(); ++n) {
    const uint32_t parent = nodes[n].parent;
    if (parent == kNoNode) continue;
    is_below_bone[n] = is_below_bone[parent] || skins[parent].fraction > 0;
    const BoneKind above = roles[parent].kind;
    BoneKind& own = roles[n].kind;
    // What hangs from an end of the body is part of it: a face, fingers, "HeadTop".
    const bool hangs_from_end = above == kHead || above == kHand || above == kFoot;
    if (own == kUnknown && above == kAccessory && is_below_bone[n]) own = kAccessory;
    if (own == kUnknown && (hangs_from_end || (above == kMinor && is_below_bone[n]))) own = kMinor;
    if (own == above && hangs_from_end && skins[parent].fraction > 0) own = kMinor;
  }
  return roles;
}

/// Each node's parent; but Rigify hangs some bones from the "ORG-" twin of the bone with the skin.
std::vector<uint32_t> bones_above(const std::vector<LevelNode>& nodes) {
  std::map<std::string_view, uint32_t> deforming;
  for (uint32_t n = 0; n < nodes.size(); ++n) {
    if (nodes[n].name.starts_with("DEF-")) deforming[std::string_view(nodes[n].name).substr(4)] = n;
  }
  std::vector<uint32_t> above;
  for (const LevelNode& node : nodes) {
    const auto twin = node.name.starts_with("ORG-")
                          ? deforming.find(std::string_view(node.name).substr(4))
                          : deforming.end();
    // Only an earlier twin will do, so that no cycle can form.
    above.push_back(twin != deforming.end() && twin->second < above.size() ? twin->second
                                                                           : node.parent);
  }
  return above;
}

/// An export of deforming bones alone can leave a jaw or a clavicle with no bone above it. Each
/// goes to the nearest main bone, but for the neck, which would take the jaw from the head.
void adopt_orphans(const std::vector<uint32_t>& orphans, const std::vector<BoneSkin>& skins,
                   std::vector<BoneRole>& roles) {
  std::vector<uint32_t> mains;
  for (uint32_t n = 0; n < roles.size(); ++n) {
    if (roles[n].main_bone == n && roles[n].kind != BoneKind::kNeck) mains.push_back(n);
  }
  for (const uint32_t orphan : orphans) {
    const auto nearest = std::ranges::min_element(mains, {}, [&](uint32_t bone) {
      return norm(difference(skins[bone].centroid(), skins[orphan].centroid()));
    });
    if (nearest != mains.end()) roles[orphan].main_bone = *nearest;
  }
}

}  // namespace

std::vector<BoneRole> find_main_bones(const std::vector<LevelNode>& nodes,
                                      std::vector<BoneSkin> skins) {
  using enum BoneKind;
  std::vector<BoneRole> roles = name_roles(nodes, skins);
  const std::vector<uint32_t> above = bones_above(nodes);
  // Skin is only handed up to something that is a bone, and never to the scene's root.
  std::vector<bool> has_bone_above(nodes.size());
  for (size_t n = 0; n < nodes.size(); ++n) {
    if (above[n] == kNoNode) continue;
    const BoneKind kind = roles[above[n]].kind;
    has_bone_above[n] = has_bone_above[above[n]] || skins[above[n]].fraction > 0 ||
                        (kind != kUnknown && kind < kMinor);
  }
  std::vector<uint32_t> orphans;
  for (size_t n = nodes.size(); n-- > 0;) {
    auto& [kind, main_bone] = roles[n];
    const bool is_twin = above[n] != nodes[n].parent;
    const bool is_main =
        kind != kMinor && kind != kShoulder && !is_twin &&
        skins[n].fraction >= (kind == kUnknown ? kLeastUnknownFraction : kLeastKnownFraction);
    if (kind != kAccessory && !is_main && has_bone_above[n]) {
      main_bone = above[n];
      skins[above[n]].add(skins[n]);
      continue;
    }
    const bool is_orphan = (kind == kMinor || kind == kShoulder) && skins[n].fraction > 0;
    if (is_orphan) orphans.push_back(main_bone);
    if (is_orphan || kind == kAccessory || skins[n].fraction < kLeastKnownFraction)
      main_bone = kNoNode;
  }
  adopt_orphans(orphans, skins, roles);
  for (BoneRole& role : roles) {
    if (role.main_bone != kNoNode) role.main_bone = roles[role.main_bone].main_bone;
  }
  return roles;
}

}  // namespace salvo
