// A request's entities, posed as one of its shots met them.
#pragma once

#include "salvo/v1/service.pb.h"
#include "tools/view/scenery.h"

namespace salvo::view {

struct Rewound {
  std::vector<Piece> at_view_time;
  /// The hitboxes in the newest snapshot, if the shot looked back from it.
  std::vector<Piece> newest;
};

/// The request must be valid. It needs none of its meshes.
[[nodiscard]] Rewound rewind_for(const v1::FireRequest& request, const v1::Shot& shot,
                                 const MeshesById& meshes);

}  // namespace salvo::view
