#include <fmt/format.h>

#include "tests/files/gltf_sample.h"
#include "tests/files/program.h"
#include "tools/hitboxes/hitbox_file.h"
#include "tools/hitboxes/main_bones.h"

namespace salvo {
namespace {

using testing::HasSubstr;

TEST(BoneNames, TheUsualRigsAreKnown) {
  using enum BoneKind;
  const std::vector<std::pair<BoneKind, std::vector<std::string>>> rigs = {
      {kHead,
       {"mixamorig:Head", "mixamorigHead", "head", "J_Bip_C_Head", "Bip01 Head", "b_Head_05"}},
      {kSpine,
       {"mixamorig:Hips", "Spine2", "pelvis", "spine_05", "UpperChest", "DEF-spine.001",
        "Skeleton_torso_joint_1"}},
      {kUpperArm,
       {"mixamorig:LeftArm", "upperarm_l", "RightUpperArm", "DEF-upper_arm.L.001",
        "Skeleton_arm_joint_L__4_", "leftarm"}},
      {kForearm, {"mixamorig:LeftForeArm", "lowerarm_r", "LeftLowerArm", "DEF-forearm.R"}},
      {kHand, {"RightHand", "hand_l", "DEF-hand.L"}},
      {kLeg, {"LeftUpLeg", "calf_l", "RightLowerLeg", "DEF-shin.L", "leg_joint_R_2", "L_Hip"}},
      {kMinor,
       {"HeadTop_End", "LeftHandMiddle1", "upperarm_twist_01_l", "ik_hand_l", "DEF-pelvis.L",
        "DEF-forehead.L", "LeftToes", "clavicle_l"}},
      {kUnknown, {"Armature", "root", "Charm", "", "\xE9\xA0\xAD"}}};
  for (const auto& [kind, names] : rigs) {
    for (const std::string& name : names) EXPECT_EQ(kind_of_bone(name), kind) << name;
  }
}

TEST(MainBones, AHeadWithNoSuchNameIsFoundAtTheTopOfItsChain) {
  using Names = std::vector<std::string>;
  for (const Names& chain : {Names{"torso_joint_3", "neck_joint_1", "neck_joint_2"},
                             Names{"DEF-spine.003", "DEF-spine.005", "DEF-spine.006"},
                             Names{"spine_05", "neck_02", "head"}}) {
    const auto roles = find_main_bones(
        {{.name = chain[0]}, {.name = chain[1], .parent = 0}, {.name = chain[2], .parent = 1}},
        {{0.5}, {0.2}, {0.3}});
    EXPECT_EQ(roles[0].kind, BoneKind::kSpine) << chain[0];
    EXPECT_EQ(roles[1].kind, BoneKind::kNeck) << chain[1];
    EXPECT_EQ(roles[2].kind, BoneKind::kHead) << chain[2];
  }
}

TEST(MainBones, AJawWithNoBoneAboveItJoinsTheNearestAndAFingerItsHand) {
  const auto at_height = [](double y) { return BoneSkin{0.2, {0, 0.2 * y, 0}}; };
  const auto roles = find_main_bones(
      {{.name = "rig"},
       {.name = "DEF-jaw", .parent = 0},
       {.name = "DEF-hand.L", .parent = 0},
       {.name = "DEF-f_index.01.L", .parent = 2},
       {.name = "DEF-neck", .parent = 0},
       {.name = "DEF-head", .parent = 4}},
      {{}, at_height(1.6), at_height(1), at_height(1.7), at_height(1.55), at_height(1.7)});
  std::vector<uint32_t> main_bones;
  main_bones.reserve(roles.size());
  for (const BoneRole& role : roles) main_bones.push_back(role.main_bone);
  EXPECT_THAT(main_bones, testing::ElementsAre(kNoNode, 5, 2, 2, 4, 5));
}

struct Limb {
  std::string bone;
  int parent;
  Vec3 a, b;
  float radius;
};

const std::vector<Limb> kLimbs = {
    {"Hips", -1, {0, 0.9F, 0}, {0, 1.3F, 0}, 0.16F},
    {"Head", 0, {0, 1.6F, 0}, {0, 1.68F, 0.03F}, 0.1F},
    {"LeftArm", 0, {0.25F, 1.4F, 0}, {0.6F, 1.2F, 0.1F}, 0.05F},
    {"RightUpLeg", 0, {-0.1F, 0.7F, 0}, {-0.15F, 0.1F, 0}, 0.07F},
    {"LeftArmTwist", 2, {0.3F, 1.371F, 0.014F}, {0.4F, 1.314F, 0.043F}, 0.05F},
    {"Cape", 0, {0, 1.4F, -0.5F}, {0, 0.5F, -0.5F}, 0.2F}};

/// The triangles of a capsule, with 24 facets around it.
void add_limb_skin(const Limb& limb, std::vector<Vec3>& corners) {
  const Vec3 along = unit(limb.b - limb.a);
  const Vec3 aside = unit(cross(along, Vec3{1, 2, 3}));
  const auto at = [&](int ring, int step) {
    const SinCos polar = sincos_degrees(15.0F * static_cast<float>(ring > 6 ? ring - 1 : ring));
    const Vec3 out = rotate(rotation_about(along, 15.0F * static_cast<float>(step)), aside);
    return (ring > 6 ? limb.b : limb.a) + (out * polar.sin - along * polar.cos) * limb.radius;
  };
  for (int ring = 0; ring < 13; ++ring) {
    for (int step = 0; step < 24; ++step) {
      corners.insert(corners.end(),
                     {at(ring, step), at(ring, step + 1), at(ring + 1, step), at(ring + 1, step),
                      at(ring, step + 1), at(ring + 1, step + 1)});
    }
  }
}

/// A figure of capsules. As from Mixamo, its bones are turned and have a scale of 0.01.
std::filesystem::path write_figure() {
  const Pose bone{{0.3F, 1, -0.2F}, unit(Quat{4, -1, 2, 1})};
  GltfSample sample;
  sample.arrays["nodes"] = "";
  std::vector<Vec3> corners;
  std::vector<uint8_t> joints;
  std::vector<float> weights;
  for (size_t n = 0; n < kLimbs.size(); ++n) {
    add_limb_skin(kLimbs[n], corners);
    joints.resize(4 * corners.size(), static_cast<uint8_t>(n));
    std::string children;
    for (size_t child = 0; child < kLimbs.size(); ++child) {
      if (kLimbs[child].parent == static_cast<int>(n))
        children += (children.empty() ? "" : ",") + std::to_string(child);
    }
    sample.append("nodes",
                  fmt::format(R"({{"name":"{}","children":[{}]}})", kLimbs[n].bone, children));
  }
  for (Vec3& corner : corners) corner = to_local(bone, corner) * 100.0F;
  weights.resize(joints.size(), 0.25F);
  const auto count = static_cast<int>(corners.size());
  sample.add_accessor(bytes_of(corners), 5126, count, "VEC3");
  sample.add_accessor(bytes_of(joints), 5121, count, "VEC4");
  sample.add_accessor(bytes_of(weights), 5126, count, "VEC4");
  sample.set_primitives(R"({"attributes":{"POSITION":1,"JOINTS_0":2,"WEIGHTS_0":3}})");
  sample.append("nodes", R"({"mesh":0,"skin":0},{"children":[0,6],"translation":[0.3,1,-0.2],
      "rotation":[4,-1,2,1],"scale":[0.01,0.01,0.01]})");
  sample.arrays["skins"] = R"({"joints":[0,1,2,3,4,5]})";
  sample.arrays["scenes"] = R"({"nodes":[7]})";
  return write_file("figure.glb", sample.glb());
}

/// Each part of the file, at rest, must be its limb, once `to_engine` has moved that.
void expect_limbs(const std::string& flags, Vec3 (*to_engine)(Vec3), float units_per_metre) {
  write_figure();
  const Outcome outcome = run_salvo("hitboxes figure.glb " + flags);
  ASSERT_EQ(outcome.errors, "");
  const HitboxFile file = read_hitbox_file(outcome.output, "output");
  ASSERT_EQ(file.body.parts_size(), 4) << "the twist bone and the cape get none";
  const auto vector = [](const v1::Vec3& v) { return Vec3{v.x(), v.y(), v.z()}; };
  for (int n = 0; n < 4; ++n) {
    const v1::Part& part = file.body.parts(n);
    const Limb& limb = kLimbs[n];
    EXPECT_EQ(part.name(), limb.bone);
    EXPECT_EQ(std::tuple(part.major(), part.critical(), part.yields()),
              std::tuple(n == 0, n == 1, n == 2));
    const float* p = &file.part_poses.at(7 * n);
    const Pose pose{{p[0], p[1], p[2]}, {p[3], p[4], p[5], p[6]}};
    // The facets lie up to 1.7% of the radius inside, and few samples fall on a cap.
    const float tolerance = 0.05F * limb.radius * units_per_metre;
    EXPECT_NEAR(part.capsule().radius(), limb.radius * units_per_metre, tolerance) << limb.bone;
    for (const Vec3 end : {limb.a, limb.b}) {
      const auto distance = [&](const v1::Vec3& own) {
        return length(to_world(pose, vector(own)) - to_engine(end) * units_per_metre);
      };
      EXPECT_LT(min(distance(part.capsule().a()), distance(part.capsule().b())), tolerance)
          << limb.bone;
    }
  }
}

TEST(HitboxesCommand, FindsTheCapsulesThatAFigureIsMadeOfInEachEnginesAxes) {
  expect_limbs("", [](Vec3 p) { return p; }, 1);
  expect_limbs("--engine unity", [](Vec3 p) { return Vec3{-p.x, p.y, p.z}; }, 1);
  expect_limbs("--engine unreal", [](Vec3 p) { return Vec3{p.x, p.z, p.y}; }, 100);
}

TEST(HitboxesCommand, WritesAFileThatViewDraws) {
  write_figure();
  ASSERT_EQ(run_salvo("hitboxes figure.glb -o figure.json").status, 0);
  const Outcome drawn =
      run_salvo("view figure.json --character figure.glb --size 320x200 -o a.png");
  EXPECT_THAT(drawn.output, HasSubstr("4 parts: 1 critical, 1 major, 1 that yield. X 0.8"));
  const auto error = [](const std::string& rest) {
    write_file("bad.json", R"({"body": {"parts": [{"sphere": {"radius": 1}}]}, )" + rest + "}");
    return run_salvo("view bad.json -o a.png").errors;
  };
  EXPECT_THAT(error(R"("bones": [])"), HasSubstr("bad.json: bones has 0 names for 1 parts"));
  EXPECT_THAT(error(R"("bones": ["a"], "part_poses": [1])"), HasSubstr("part_poses"));
  EXPECT_THAT(error(R"("bone": ["a"])"), HasSubstr("bad.json, line 1"));
}

TEST(HitboxesCommand, RefusesAMeshWithNoSkin) {
  write_file("statue.glb", GltfSample().glb());
  EXPECT_THAT(run_salvo("hitboxes statue.glb").errors,
              HasSubstr("statue.glb: it has no skinned mesh"));
}

}  // namespace
}  // namespace salvo
