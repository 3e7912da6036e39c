#include "service/engine/near_names.h"
#include "tests/service/ball_range.h"

namespace salvo {
namespace {

using SetupWarnings = BallRange;
using testing::ElementsAre;
using testing::IsEmpty;

std::string door_of(const std::string& material, const std::string& zone = "") {
  return R"({"door": {"parts": [{"sphere": {"radius": 1}, "material": ")" + material +
         R"(", "zone": ")" + zone + R"("}]}})";
}

TEST(NearNames, AreToldFromOtherWordsAndNumberedVariants) {
  const auto likeness = [](const char* found, const char* listed) {
    return likeness_of(name_stem(found), name_stem(listed));
  };
  for (const char* name : {"Thin Glass", "thinGlass ", "thin_glass.001", "thin-glass (Instance)"})
    EXPECT_EQ(likeness(name, "thin_glass"), Likeness::kSameStem) << name;
  for (const char* name :
       {"concret", "conncrete", "cocnrete", "concreet", "koncrete", "concrete_2"})
    EXPECT_EQ(likeness(name, "concrete"), Likeness::kTypo) << name;
  EXPECT_EQ(likeness("grass", "glass"), Likeness::kRhyme);
  for (const auto& [found, listed] : {std::pair{"brick1", "brick2"},
                                      {"brick12", "brick1"},
                                      {"ice", "ire"},
                                      {"wood", "stone"},
                                      {"7", "."}})
    EXPECT_EQ(likeness(found, listed), Likeness::kUnlike) << found;
}

TEST_F(SetupWarnings, AreInEveryKindOfResponse) {
  MeshData level;
  add_box(level, {{}, no_rotation()}, splat(1), "Glass\x1b");
  add_box(level, {{}, no_rotation()}, splat(1), "wood");
  add_box(level, {{}, no_rotation()}, splat(1), "wool");
  level.materials.emplace_back("steel");
  const std::string setup = R"({"setup": {"materials": {"glass": {}, "steel": {}, "wood": {}},
      "weapons": {"gun": {"range": 1, "zone_multipliers": {"head": 2, "leg": 1}}}, "level": ")" +
                            engine_.put_mesh(upload_of(level)).id() + R"(", "bodies": )" +
                            door_of("", "haed") + "}}";
  const auto expected = ElementsAre(
      R"(the level has the material "Glass\x1b", which is not in setup.materials: did you mean "glass"?)",
      R"(the material "steel" is in setup.materials, but nothing has it)",
      HasSubstr(R"(part 0 of body "door" has the zone "haed")"), HasSubstr(R"(the zone "leg")"));
  EXPECT_THAT(engine_.fire(from_json<v1::FireRequest>(setup)).warnings(), expected);
  EXPECT_THAT(engine_.cast(from_json<v1::CastRequest>(setup)).warnings(), expected);
  EXPECT_THAT(engine_.sight(from_json<v1::SightRequest>(setup)).warnings(), expected);
  EXPECT_THAT(engine_.estimate(from_json<v1::EstimateRequest>(setup)).warnings(), expected);
}

TEST_F(SetupWarnings, ComeInTheTickThatSendsTheSetupOrTheBody) {
  const std::string setup = R"("setup": {"materials": {"glass": {}}})";
  EXPECT_THAT(play(setup).warnings(), IsEmpty());
  EXPECT_THAT(play(R"("add_bodies": )" + door_of("Glass")).warnings(),
              ElementsAre(HasSubstr("did you mean")));
  EXPECT_THAT(play("").warnings(), IsEmpty());
  EXPECT_THAT(play(R"("add_bodies": )" + door_of("stone")).warnings(), IsEmpty());
  EXPECT_THAT(play(setup + R"(, "add_bodies": )" + door_of("glass")).warnings(), IsEmpty());
  EXPECT_THAT(play(setup + R"(, "add_bodies": )" + door_of("stone")).warnings(),
              ElementsAre(HasSubstr("nothing has it yet")));
}

TEST_F(SetupWarnings, AreBoundedInNumber) {
  v1::FireRequest request;
  for (int n = 0; n < 100; ++n) (*request.mutable_setup()->mutable_materials())[std::to_string(n)];
  const v1::FireResponse response = engine_.fire(request);
  ASSERT_EQ(response.warnings_size(), 17);
  EXPECT_EQ(response.warnings(16), "and 84 more about materials");
}

}  // namespace
}  // namespace salvo
