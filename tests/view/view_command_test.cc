#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "host/formats/text_file.h"
#include "service/rpc/server.h"
#include "tests/view/blobs.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#include <stb_image.h>

namespace salvo::view {
namespace {

class ViewCommand : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "salvo-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    std::ofstream(folder_ / "wall.obj")
        << "v -9 -9 -5\nv 9 -9 -5\nv 0 9 -5\nusemtl brick\nf 1 2 3\n";
    std::ofstream(folder_ / "shots.json") << R"({"setup": {"level": "wall.obj",
      "weapons": {"gün\n": {"range": 99}}, "bodies": {"b": {"parts": [{"sphere": {"radius": 1}}]}}},
      "snapshots": [{"entities": [{"id": 7, "body": "b", "pose": {"position": {"z": -20}}}]}],
      "shots": [{"id": 1, "weapon": "gün\n"}, {"id": 2, "weapon": "gün\n", "aim": {"z": -1}}]})";
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// The exit status, and then all that it printed.
  [[nodiscard]] std::string view(const std::string& arguments) const {
    const int status = std::system(
        ("cd '" + folder_.string() + "' && '" SALVO_PROGRAM "' view " + arguments + " >said 2>&1")
            .c_str());
    return std::to_string(WEXITSTATUS(status)) + ": " + read_bytes(folder_ / "said");
  }

  [[nodiscard]] Canvas decoded(const std::string& name) const {
    int width = 0;
    int height = 0;
    const std::unique_ptr<uint8_t, decltype(&std::free)> bytes(
        stbi_load((folder_ / name).c_str(), &width, &height, nullptr, 3), std::free);
    Canvas canvas(width, height, {});
    for (int n = 0; n < width * height; ++n) {
      const auto channel = [&](int c) { return static_cast<float>(bytes.get()[3 * n + c]) / 255; };
      canvas.blend(n % width, n / width, {channel(0), channel(1), channel(2)});
    }
    return canvas;
  }

  std::filesystem::path folder_;
};

TEST_F(ViewCommand, DrawsTheSameShotHereAndThroughAServer) {
  const Server server(test_engine(), "127.0.0.1:0", 2);
  const std::string shot = "shots.json --shot 2 --size 320x200 ";
  const std::string said = view(shot + "--backend reference -o here.png");
  EXPECT_EQ(
      said,
      "0: Shot 2 with \"gün\\x0a\": 1 ray at view time 0.000.\nMissed: on line with entity 7's "
      "part 0, 20 away, but stopped by the level (\"brick\") at 5.\n");
  EXPECT_EQ(view(shot + "--server " + server.address() + " -o there.png"), said);
  EXPECT_TRUE(read_bytes(folder_ / "here.png") == read_bytes(folder_ / "there.png"));

  const Canvas picture = decoded("here.png");
  ASSERT_EQ(picture.width(), 320);
  ASSERT_EQ(picture.height(), 200);
  EXPECT_GT(find_blob(picture, {200, 100, 120, 55}, is_blue).pixels, 500) << "the ball, side on";
}

TEST_F(ViewCommand, DrawsTheArenaAndItsBotsWithoutAFile) {
  EXPECT_THAT(view("--size 160x160 -o a.png"), HasSubstr("X -41 to 41, Y -1 to 8"));
  EXPECT_THAT(view("--size 160x160 -o a.png --shot 2 --shooter 3"),
              HasSubstr("0: Shot 2 by entity 3"));
}

TEST_F(ViewCommand, DrawsARecordedShotWithTheRecoilThatItHad) {
  const std::string duel =
      "'" SALVO_SOURCE_DIR "/tests/store/fixtures/duel.salvo' --size 320x200 -o a.png ";
  // Two degrees up, past a head of radius 0.25 at 10: 10 sin 2° - 0.25 is 0.099.
  EXPECT_THAT(view(duel + "--shot 2 --shooter 3"), HasSubstr(R"(0.099 above entity 7's "head")"));
  EXPECT_GT(find_blob(decoded("a.png"), {200, 0, 120, 90}, is_red).pixels, 100);
  EXPECT_THAT(view(duel + "--shot 3"),
              HasSubstr("clamped from 0.500.\nMissed: no hitbox is near its line. Stopped by the "
                        "level (\"brick\") at 6."));
}

TEST_F(ViewCommand, TakesAnEyeAndAxes) {
  EXPECT_THAT(
      view("--eye -1,2,3 --look-at 0,0,-5 wall.obj --up Z --left-handed --size 160x160 -o a.png"),
      HasSubstr("Z up, left-handed. Eye -1,2,3."));
}

TEST_F(ViewCommand, RefusesWhatItCannotDrawAndWritesNothing) {
  for (const auto& [arguments, complaint] : std::map<std::string, std::string>{
           {"shots.json", "1: salvo: shots.json: shots[0] is invalid: aim"},
           {"shots.json --shot 3", "1: salvo: shots.json: has no shot 3"},
           {"shots.json --shot 2 --target 8", "entity 8 has no hitbox"},
           {"shots.json --up z", "2: --up: is for a level"},
           {"shots.json --tick 1", "2: --tick: is for a recording"},
           {"match.salvo", "2: --shot: is needed"},
           {"match.salvo --shot 1", "match.salvo"},
           {"map.fbx", "map.fbx: must be"},
           {"wall.obj --shot 1", "2: --shot: is for a request"},
           {"wall.obj --eye 1,2", "2: --eye"},
           {"wall.obj --eye 1,2,nan", "2: --eye"},
           {"wall.obj --eye 1,2,3 --look-at 1,2,3", "1: salvo: the eye cannot look at itself"},
           {"wall.obj --size 0x0", "2: --size"}}) {
    EXPECT_THAT(view("-o a.png " + arguments), HasSubstr(complaint));
  }
  EXPECT_FALSE(std::filesystem::exists(folder_ / "a.png"));
  EXPECT_THAT(view("-o wall.obj"), HasSubstr("2: --output: must end in .png"));
  EXPECT_THAT(view("--size 160x160 -o none/a.png"),
              HasSubstr("1: salvo: none/a.png: cannot be written"));
}

}  // namespace
}  // namespace salvo::view
