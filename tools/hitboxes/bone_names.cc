#include "tools/hitboxes/bone_names.h"

#include <algorithm>

#include "host/formats/tokens.h"

namespace salvo {
namespace {

struct BoneWords {
  BoneKind kind;
  std::string_view words;  ///< With a space on both sides of each.
};

/// The first row that has any word of a name decides, so "LeftHandThumb1" is no hand.
constexpr BoneWords kBoneWords[] = {
    {BoneKind::kAccessory,
     " hair ponytail braid cape cloak skirt scarf cloth weapon gun rifle sword prop "},
    {BoneKind::kMinor,
     " finger fingers thumb index ring pinky little metacarpal carpal palm toe toes ball heel"
     " eye eyes eyelid lid brow jaw chin tongue teeth lip nose ear cheek forehead temple face"
     " facial breast bust pec pectoral clavicle collar scap scapula latissimus twist roll share"
     " corrective correctiveroot bicep tricep fwd bck in out inner outer lwr end nub"
     " ik pole target tweak socket "},
    {BoneKind::kHead, " head skull "},
    {BoneKind::kNeck, " neck "},
    {BoneKind::kHand, " hand wrist "},
    {BoneKind::kForearm, " forearm lowerarm loarm fore elbow "},
    {BoneKind::kUpperArm, " arm upperarm uparm "},
    {BoneKind::kShoulder, " shoulder shldr "},
    {BoneKind::kFoot, " foot ankle "},
    {BoneKind::kLeg, " leg upleg upperleg lowerleg thigh calf shin knee "},
    {BoneKind::kSpine,
     " spine hips hip pelvis chest upperchest torso abdomen waist belly ribs ribcage body "}};

enum class LetterClass : uint8_t { kOther, kDigit, kLower, kUpper };

LetterClass class_of(char letter) {
  if (letter >= '0' && letter <= '9') return LetterClass::kDigit;
  if (letter >= 'a' && letter <= 'z') return LetterClass::kLower;
  return letter >= 'A' && letter <= 'Z' ? LetterClass::kUpper : LetterClass::kOther;
}

}  // namespace

std::vector<std::string> words_of_bone(std::string_view name) {
  using enum LetterClass;
  name.remove_prefix(name.find_last_of(":|") + 1);
  std::vector<std::string> words;
  LetterClass before = kOther;
  for (size_t n = 0; n < name.size(); ++n) {
    const LetterClass own = class_of(name[n]);
    const bool is_capital = own == kUpper && n + 1 < name.size() && class_of(name[n + 1]) == kLower;
    const bool continues = own == before || (before == kUpper && own == kLower);
    before = own;
    if (own == kOther) continue;
    if (is_capital || !continues) words.emplace_back();
    words.back() += to_lower(name.substr(n, 1));
  }
  return words;
}

BoneKind kind_of_bone(std::string_view name) {
  std::vector<std::string> words = words_of_bone(name);
  bool has_side = false;
  for (std::string& word : words) {
    for (const std::string_view side : {"left", "right"}) {
      if (!word.starts_with(side)) continue;
      word.erase(0, side.size());
      has_side = true;
    }
    has_side = has_side || word == "l" || word == "r";
  }
  const auto has_any = [&](std::string_view list) {
    return std::ranges::any_of(
        words, [&](const std::string& word) { return list.find(" " + word + " ") != list.npos; });
  };
  // A middle finger has a side, and the middle of the spine has none.
  if (has_side && has_any(" middle mid pelvis ")) return BoneKind::kMinor;
  if (has_side && has_any(" hip ")) return BoneKind::kLeg;
  if (has_any(" arm ") && has_any(" lower ") && !has_any(" twist roll ")) return BoneKind::kForearm;
  for (const auto& [kind, list] : kBoneWords) {
    if (has_any(list)) return kind;
  }
  return BoneKind::kUnknown;
}

}  // namespace salvo
