#include <absl/synchronization/mutex.h>

#include <iostream>

#include "bench/service/measures.h"
#include "host/conformance/arena.h"
#include "host/formats/level_file.h"

int main(int count, char** arguments) {
  using namespace salvo;
  try {
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As in `salvo`.
    const std::string measure = count >= 2 ? arguments[1] : "";
    const std::string file = count >= 3 ? arguments[2] : "";
    const auto level = [&] {
      return std::make_shared<const Mesh>(file.empty() ? make_arena() : read_level(file));
    };
    if (measure == "cast") {
      measure_cast(level());
    } else if (measure == "ticks") {
      measure_ticks(level(), file);
    } else if (measure == "worlds") {
      measure_worlds();
    } else if (measure == "capacity") {
      measure_capacity(level());
    } else if (measure == "soak") {
      measure_soak(level());
    } else if (measure == "record" && count == 4) {
      record_bots(std::make_shared<const Mesh>(make_arena()), std::stod(arguments[2]),
                  arguments[3]);
    } else if (measure == "flood" && count == 4) {
      flood(level(), arguments[3]);
    } else {
      std::cerr << "usage: scripts/bench --service cast|ticks|worlds|capacity|soak [LEVEL]\n";
      return 2;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
