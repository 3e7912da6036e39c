// Plays a ten-second duel. Stop and restart the server meanwhile: the score stays the same.
// usage: [SALVO_TLS_CA=FILE] [SALVO_TOKEN=TOKEN] game_loop [ADDRESS...]
#include <grpcpp/security/credentials.h>

#include <fstream>
#include <iostream>

#include "examples/game_loop/duel.h"

namespace {

std::string text_of(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int main(int count, char** arguments) {
  try {
    game::LinkOptions options{{arguments + 1, arguments + count}};
    if (options.addresses.empty()) options.addresses = {"127.0.0.1:50051"};
    if (const char* authority = std::getenv("SALVO_TLS_CA"))
      options.credentials = grpc::SslCredentials({.pem_root_certs = text_of(authority)});
    if (const char* token = std::getenv("SALVO_TOKEN")) options.token = token;
    game::MatchLink salvo(options);
    const game::DuelScore score = game::play_duel(salvo, {.real_time = true});
    std::cout << score.hits << " of " << score.shots
              << " shots hit; streams opened: " << salvo.streams_opened() << '\n'
              << score.explosions << " grenades did " << score.grenade_damage
              << " damage; kills: " << score.kills << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "game_loop: " << error.what() << '\n';
    return 1;
  }
}
