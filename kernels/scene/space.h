#pragma once

namespace salvo {

struct Space {
  bool z_up = false;
  bool left_handed = false;
};

}  // namespace salvo
