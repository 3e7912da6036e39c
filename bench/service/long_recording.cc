#include <iostream>

#include "bench/service/measures.h"
#include "host/backends/cpu/cpu_backend.h"
#include "service/engine/engine.h"
#include "service/recording/recorder.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"
#include "tools/verify/describe.h"

namespace salvo {

void record_bots(const SharedMesh& level, double minutes, const std::string& folder) {
  constexpr size_t kQueueBytes = size_t{4} << 30U;
  Engine engine(make_cpu_backend());
  const BotOptions options;
  BotMatch bots(level, example_setup(engine.put_mesh(upload_of(level->data())).id(), 0), 1,
                options);
  Match match;
  const auto warn = [](const std::string& warning) { std::cerr << warning << '\n'; };
  const std::unique_ptr<MatchLog> log = record_into(folder, warn, kQueueBytes)();
  for (int tick = 0; tick < minutes * 60 * options.tick_rate; ++tick) {
    const v1::PlayRequest& request = bots.next_tick();
    log->add(request, engine.play(match, request), match);
  }
}

}  // namespace salvo
