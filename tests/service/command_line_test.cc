#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "tests/service/rig.h"

namespace salvo {
namespace {

class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "salvo-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    save("maps/wall.obj", "v -9 -9 -5\nv 9 -9 -5\nv 0 9 -5\nusemtl =brick\nf 1 2 3\n");
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  void save(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  /// Runs a shell script in the folder, with `salvo` on the path, and returns its exit status.
  int shell(const std::string& script) {
    save("script", script);
    const std::string programs = std::filesystem::path(SALVO_PROGRAM).parent_path();
    const int status = std::system(
        ("cd '" + folder_.string() + "' && PATH='" + programs + "':$PATH bash script >out 2>err")
            .c_str());
    out_ = text_of(folder_ / "out");
    err_ = text_of(folder_ / "err");
    return WEXITSTATUS(status);
  }

  /// The same, while `salvo serve` runs at $address. It is then stopped, and must exit cleanly.
  int shell_with_server(const std::string& script) {
    return shell(
        "coproc salvo serve --listen 127.0.0.1:0 --level maps/wall.obj\n"
        "server=$COPROC_PID; read -r _ _ address <&${COPROC[0]}\n(set -e\n" +
        script + "\n); status=$?; kill $server; wait $server && exit $status");
  }

  static std::string text_of(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
  }

  std::filesystem::path folder_;
  std::string out_;
  std::string err_;
};

TEST_F(CommandLine, FireFindsALevelBesideItsRequestHereOrThroughAServer) {
  save(
      "maps/shot.json",
      R"({"setup": {"level": "wall.obj", "weapons": {"gun": {"range": 9}}}, "detail": "DETAIL_RAYS",)" +
          one_shot() + "}");
  ASSERT_EQ(shell("salvo fire maps/shot.json"), 0) << err_;
  EXPECT_THAT(from_json<v1::FireResponse>(out_).results(0).ray_distances(),
              testing::ElementsAre(5));
  const std::string local = out_;
  ASSERT_EQ(shell_with_server("salvo fire maps/shot.json --server $address"), 0) << err_;
  EXPECT_EQ(out_, local);
}

TEST_F(CommandLine, EstimateAnswersManyScenariosInOrder) {
  constexpr int kScenarios = 103;
  std::string scenarios;
  for (int n = 1; n <= kScenarios; ++n) {
    scenarios += R"({"shot": {"weapon": "steady", "aim": {"z": -1}, "target": 5}, "rounds": )" +
                 std::to_string(n) + "},";
  }
  save("estimate.json", R"({"setup": {"weapons": {"steady": {"range": 99, "damage": 1}},
       "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}}}, "trials": 2,)" +
                            ball_snapshot(0, 0) + R"(, "scenarios": [)" + scenarios + "]}");
  ASSERT_EQ(shell("salvo estimate estimate.json"), 0) << err_;
  const auto response = from_json<v1::EstimateResponse>(out_);
  ASSERT_EQ(response.estimates_size(), kScenarios);
  for (int n = 1; n <= kScenarios; ++n) EXPECT_EQ(response.estimates(n - 1).mean_damage(), n);
}

TEST_F(CommandLine, CastPrintsATableThatASpreadsheetWillNotRun) {
  save("rays.csv", "ox,oy,oz,dx,dy,dz\n0,0,1,0,0,-2\n0,0,1,0,0,2\n");
  ASSERT_EQ(shell("salvo cast maps/wall.obj --rays rays.csv"), 0) << err_;
  EXPECT_THAT(out_,
              testing::MatchesRegex("hit,distance,triangle,material\n1,6,0,\"?'=brick\"?\n0,,,\n"));
}

TEST_F(CommandLine, PutInspectAndServeAgreeOnALevelsId) {
  ASSERT_EQ(shell_with_server(
                "salvo put maps/wall.obj --server $address; salvo inspect maps/wall.obj --json"),
            0)
      << err_;
  const std::string id = out_.substr(0, 64);
  EXPECT_EQ(
      out_,
      id + "\n{\"id\": \"" + id +
          R"(", "triangles": 1, "min": [-9, -9, -5], "max": [9, 9, -5], "materials": ["=brick"]})"
          "\n");
  EXPECT_THAT(err_, HasSubstr(id));
}

TEST_F(CommandLine, ConvertPutsAnExportedLevelBackInItsEnginesAxes) {
  save("exported.obj",
       "v 1 2 3\nv 4 2 3\nv 1 6 3.5\nusemtl Material #25\nf 1 2 3\nusemtl\nf 3 2 1\n");
  ASSERT_EQ(shell("salvo convert exported.obj --engine unreal -o level.obj; cat level.obj"), 0);
  EXPECT_EQ(out_,
            "v 100 300 200\nv 400 300 200\nv 100 350 600\n"
            "usemtl Material #25\nf 1 3 2\nusemtl \nf 3 1 2\n");
  ASSERT_EQ(shell("salvo inspect level.obj --json"), 0) << err_;
  EXPECT_THAT(out_, HasSubstr(R"("max": [400, 350, 600], "materials": ["Material #25"])"));

  ASSERT_EQ(shell("salvo convert exported.obj --engine unity -o level.binpb"), 0) << err_;
  v1::PutMeshRequest request;
  ASSERT_TRUE(request.ParseFromString(text_of(folder_ / "level.binpb")));
  EXPECT_THAT(request.mesh().positions(), testing::ElementsAre(-1, 2, 3, -4, 2, 3, -1, 6, 3.5));
}

TEST_F(CommandLine, ErrorsGoToStandardErrorWithAFailingStatus) {
  save("bad.json", R"({"setup": {"weapons": {"gun": {}}}})");
  const std::pair<const char*, const char*> cases[] = {
      {"salvo fire bad.json", R"(bad.json: setup.weapons["gun"].range must be above 0)"},
      {"salvo sight - <<< '{'", "standard input"},
      {"salvo inspect absent.glb", "absent.glb"},
      {"salvo fire bad.json --backend abacus", "abacus"},
      {"salvo fire bad.json --backend cpu --server 127.0.0.1:1", "excludes"},
      {"salvo put maps/wall.obj --server unix:absent.socket", "no answer from unix:absent.socket"},
      {"salvo frie bad.json", R"(there is no command "frie")"},
      {"salvo convert maps/wall.obj -o absent/wall.obj", "absent/wall.obj: cannot be written"},
      {"salvo load --seconds nan", "--seconds"},
      {"salvo inspect maps/wall.obj >/dev/full", "cannot write"}};
  for (const auto& [script, words] : cases) {
    EXPECT_NE(shell(script), 0) << script;
    EXPECT_THAT(err_, HasSubstr(words));
    EXPECT_EQ(out_, "");
  }
}

TEST_F(CommandLine, DemoHitsWithEveryWeaponAndTheBackendsAgree) {
  ASSERT_EQ(shell("salvo demo"), 0) << out_ << err_;
  for (const char* weapon :
       {"shotgun", "assault-rifle", "hand-cannon", "tactical-carbine", "marksman-rifle"}) {
    EXPECT_THAT(out_, testing::ContainsRegex(std::string(weapon) + " +2000 +[1-9][0-9][0-9]"));
  }
  EXPECT_THAT(out_, HasSubstr("Backends agree"));
}

TEST_F(CommandLine, LoadReportsAgainstAServer) {
  ASSERT_EQ(shell_with_server(
                "salvo load --server $address --matches 2 --tick-rate 50 --seconds 0.2 --json"),
            0)
      << err_;
  EXPECT_THAT(out_,
              testing::MatchesRegex(
                  R"(\{"ticks": 20, "errors": 0, .*"p50_ms": .*"p99_ms": .*"floor_p50_ms": .*)"));
}

TEST_F(CommandLine, LoadKeepsAsManyProjectilesInTheAirAsItIsAskedTo) {
  ASSERT_EQ(shell("salvo load --backend cpu --projectiles 100 --seconds 1.2 --json"), 0) << err_;
  const std::string key = R"("flights_in_air": )";
  ASSERT_THAT(out_, HasSubstr(key));
  EXPECT_NEAR(std::stod(out_.substr(out_.find(key) + key.size())), 104, 5);
}

TEST_F(CommandLine, TheReadmesGrpcurlExampleHits) {
  if (shell("command -v grpcurl") != 0) GTEST_SKIP() << "grpcurl is not installed";
  const std::string readme = text_of(SALVO_SOURCE_DIR "/README.md");
  const size_t start = readme.find("\ngrpcurl ");
  ASSERT_NE(start, std::string::npos);
  std::string example = readme.substr(start, readme.find("```", start) - start);
  const std::string usual_address = "127.0.0.1:50051";
  example.replace(example.find(usual_address), usual_address.size(), "$address");
  ASSERT_EQ(shell_with_server(example), 0) << err_;
  EXPECT_EQ(from_json<v1::FireResponse>(out_).results(0).damage(0).amount(), 90);
}

}  // namespace
}  // namespace salvo
