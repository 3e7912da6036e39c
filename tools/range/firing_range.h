// What `salvo range` answers its page.
#pragma once

#include <mutex>

#include "service/engine/engine.h"
#include "tools/range/dummies.h"
#include "tools/range/trial_weapon.h"
#include "tools/range/weapon_file.h"
#include "tools/web/page_server.h"

namespace salvo {

struct LengthUnit {
  std::string name = "m";
  float per_metre = 1;
};

class FiringRange {
 public:
  /// With no files it has the example weapons. The level is in metres, with Y up.
  FiringRange(Engine& engine, std::vector<WeaponFile> files, MeshData level, LengthUnit unit);

  /// They refer to this.
  [[nodiscard]] PageCalls calls();

 private:
  [[nodiscard]] Json opening() const;
  [[nodiscard]] Json changed_files(const Json& call);
  [[nodiscard]] Json save(const Json& call);
  [[nodiscard]] TrialWeapon trial_weapon(const Json& call);

  Engine& engine_;
  std::vector<WeaponFile> files_;
  LengthUnit unit_;
  v1::Setup setup_;  ///< The level, its materials and the dummies' bodies.
  SharedMesh level_;
  RangeLayout layout_;
  std::mutex mutex_;
  std::vector<v1::Setup> last_read_;  ///< For each file, whose materials and wind count.
};

}  // namespace salvo
