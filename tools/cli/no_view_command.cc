#include "tools/cli/commands.h"

namespace salvo {

void add_view_command(CommandLine& line) {
  line.add("view", "Draw a level, a shot or a body; not in this build", "map.glb -o map.png",
           []() -> int {
             throw std::runtime_error(
                 "this build found no stb headers to draw with: see docs/install.md");
           })
      .allow_extras();
}

}  // namespace salvo
