#include "service/engine/setup_warnings.h"

#include <fmt/format.h>

#include <set>

#include "service/engine/near_names.h"

namespace salvo {
namespace {

constexpr size_t kMaxWarningsOfKind = 16;
// A Fire sends its setup each time, and a small one can name meshes with many materials.
constexpr size_t kMaxMeshMaterials = 4096;
constexpr size_t kMaxNamePairs = 16384;

enum class Scope : uint8_t { kRequest, kStreamSetup, kAddedBodies };

struct Place {
  const std::string* body = nullptr;  ///< Null for the level.
  size_t part = 0;

  [[nodiscard]] std::string words() const {
    return body == nullptr ? "the level"
                           : fmt::format("part {} of body {}", part, in_quotes(*body));
  }
};

/// The names of one kind that a setup lists, against those that its level and parts have.
class NameCheck {
 public:
  NameCheck(const char* kind, const char* list) : kind_(kind), list_(list) {}

  void add_listed(std::string_view name) { is_accounted_for_.try_emplace(name, false); }
  [[nodiscard]] bool has_listed() const { return !is_accounted_for_.empty(); }

  void add_found(std::string_view name, const Place& place) {
    if (name.empty() || !has_listed()) return;
    if (const auto listed = is_accounted_for_.find(name); listed != is_accounted_for_.end()) {
      listed->second = true;
    } else {
      unlisted_.try_emplace(name, place);
    }
  }

  void warn_of_near_names(Warnings& warnings) {
    if (unlisted_.empty()) return;
    Stems stems;
    for (const auto& entry : is_accounted_for_) stems.emplace(name_stem(entry.first), entry.first);
    for (const auto& [name, place] : unlisted_) {
      const std::optional<std::string_view> meant = nearest_listed(name_stem(name), stems);
      if (!meant) continue;
      is_accounted_for_[*meant] = true;
      if (++count_ > kMaxWarningsOfKind) continue;
      warnings.Add(fmt::format("{} has the {} {}, which is not in {}: did you mean {}?",
                               place.words(), kind_, in_quotes(name), list_, in_quotes(*meant)));
    }
  }

  void warn_of_unused_names(const char* nobody_has, Warnings& warnings) {
    for (const auto& [name, is_accounted_for] : is_accounted_for_) {
      if (is_accounted_for || ++count_ > kMaxWarningsOfKind) continue;
      warnings.Add(
          fmt::format("the {} {} is in {}, but {}", kind_, in_quotes(name), list_, nobody_has));
    }
  }

  void warn_of_the_rest(Warnings& warnings) const {
    if (count_ <= kMaxWarningsOfKind) return;
    warnings.Add(fmt::format("and {} more about {}s", count_ - kMaxWarningsOfKind, kind_));
  }

 private:
  using Stems = std::map<std::string, std::string_view>;

  [[nodiscard]] std::optional<std::string_view> nearest_listed(const std::string& stem,
                                                               const Stems& stems) {
    if (const auto same = stems.find(stem); same != stems.end()) return same->second;
    if (stems.size() > pairs_left_) return std::nullopt;
    pairs_left_ -= stems.size();
    std::optional<std::string_view> rhyme;
    for (const auto& [listed_stem, listed] : stems) {
      const Likeness likeness = likeness_of(stem, listed_stem);
      if (likeness == Likeness::kTypo) return listed;
      if (likeness == Likeness::kRhyme && !is_accounted_for_[listed]) rhyme = listed;
    }
    return rhyme;
  }

  const char* kind_;
  const char* list_;
  std::map<std::string_view, bool> is_accounted_for_;  ///< By listed name.
  std::map<std::string_view, Place> unlisted_;
  size_t pairs_left_ = kMaxNamePairs;
  size_t count_ = 0;
};

class SetupCheck {
 public:
  SetupCheck(const LoadedSetup& loaded, Scope scope) : loaded_(loaded), scope_(scope) {
    const SetupSpec& spec = loaded.setup()->spec();
    for (const auto& entry : spec.materials) materials_.add_listed(entry.first);
    for (const auto& weapon : spec.weapons) {
      for (const auto& entry : weapon.second.zone_multipliers) zones_.add_listed(entry.first);
    }
    has_level_ = spec.level && scope != Scope::kAddedBodies;
    if (has_level_) add_mesh(*spec.level, {});
  }

  void add_bodies(const LoadedSetup::Bodies& bodies, const LoadedSetup::Bodies& more = {}) {
    if (!materials_.has_listed() && !zones_.has_listed()) return;
    // In one order, whichever list has a name: a replay drops the bodies that a tick replaces.
    std::vector<const std::string*> names;
    for (const auto* list : {&bodies, &more}) {
      for (const auto& entry : *list) names.push_back(&entry.first);
    }
    std::ranges::sort(names, [](const auto* a, const auto* b) { return *a < *b; });
    for (const std::string* name : names) {
      has_bodies_ = true;
      const std::vector<PartSpec>& parts = (*loaded_.find_body(*name))->specs();
      for (size_t i = 0; i < parts.size(); ++i) {
        const Place place{name, i};
        zones_.add_found(parts[i].zone, place);
        materials_.add_found(parts[i].material, place);
        if (parts[i].mesh && parts[i].material.empty()) add_mesh(*parts[i].mesh, place);
      }
    }
  }

  void write(Warnings& warnings) {
    // A stream that has nothing yet is sure to add it later.
    const auto can_tell = [&](bool has_any) {
      return scope_ == Scope::kRequest || (scope_ == Scope::kStreamSetup && has_any);
    };
    const bool is_final = scope_ == Scope::kRequest;
    materials_.warn_of_near_names(warnings);
    if (can_tell(has_level_ || has_bodies_) && mesh_materials_ <= kMaxMeshMaterials)
      materials_.warn_of_unused_names(is_final ? "nothing has it" : "nothing has it yet", warnings);
    materials_.warn_of_the_rest(warnings);
    zones_.warn_of_near_names(warnings);
    if (can_tell(has_bodies_))
      zones_.warn_of_unused_names(is_final ? "no part has it" : "no part has it yet", warnings);
    zones_.warn_of_the_rest(warnings);
  }

 private:
  void add_mesh(const Mesh& mesh, const Place& place) {
    if (!materials_.has_listed() || !meshes_.insert(&mesh).second) return;
    for (const uint32_t index : mesh.used_materials()) {
      if (++mesh_materials_ > kMaxMeshMaterials) return;
      materials_.add_found(mesh.data().materials[index], place);
    }
  }

  const LoadedSetup& loaded_;
  Scope scope_;
  NameCheck materials_{"material", "setup.materials"};
  NameCheck zones_{"zone", "a weapon's zone_multipliers"};
  std::set<const Mesh*> meshes_;
  size_t mesh_materials_ = 0;
  bool has_level_ = false;
  bool has_bodies_ = false;
};

}  // namespace

void warn_of_setup(const LoadedSetup& loaded, const v1::Setup& message, Warnings& warnings) {
  SetupCheck check(loaded, Scope::kRequest);
  check.add_bodies(message.bodies());
  check.write(warnings);
}

void warn_of_tick(const LoadedSetup& loaded, const v1::PlayRequest& request, Warnings& warnings) {
  if (!request.has_setup() && request.add_bodies().empty()) return;
  SetupCheck check(loaded, request.has_setup() ? Scope::kStreamSetup : Scope::kAddedBodies);
  check.add_bodies(request.setup().bodies(), request.add_bodies());
  check.write(warnings);
}

}  // namespace salvo
