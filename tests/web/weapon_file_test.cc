#include "tools/range/weapon_file.h"

#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>

#include "tests/store/studio.h"
#include "tools/demo/example_weapons.h"

namespace salvo {
namespace {

class WeaponFiles : public Studio {
 protected:
  /// The text, once its weapon "gun" has become `weapon`.
  static std::string edited(const std::string& text, const std::string& weapon) {
    const WeaponFile file("test.json", text);
    return file.edited(file.read().version, "gun", parsed<v1::Weapon>(weapon));
  }

  static std::string gun(const std::string& inside) {
    return R"({"weapons": {"gun": {)" + inside + "}}}";
  }
};

TEST_F(WeaponFiles, OnlyTheEditedNumberChanges) {
  const auto text = [](const char* damage) {
    return fmt::format(
        "\xEF\xBB\xBF// {{ \"damage\": 1 é\r\n{{\"seed\": \"7\", \"weapons\": {{\"other\": "
        "{{\"damage\": 3}},\r\n"
        "\t\"g\\u0075n\" : {{ \"range\":1.50e2, /* \"damage\": 2, */ \"damage\" /**/ :\t{}// }}\r\n"
        "\t, \"reloadSeconds\": \"2.0\",}},}},}}\r\n",
        damage);
  };
  EXPECT_EQ(edited(text("30.00"), R"({"range": 150, "damage": 0.1, "reload_seconds": 2})"),
            text("0.1"));
  EXPECT_EQ(edited(text("30.00"), R"({"range": 150, "reload_seconds": 2})"), text("0"));
  EXPECT_EQ(edited(text("30.00"), R"({"range": 150, "damage": 30, "reload_seconds": 2})"),
            text("30.00"));
}

TEST_F(WeaponFiles, AFieldKeepsTheSpellingThatItHas) {
  EXPECT_EQ(edited(gun(R"("roundsPerMinute": 1, "magazine": null)"),
                   R"({"rounds_per_minute": 2, "magazine": 3})"),
            gun(R"("roundsPerMinute": 2, "magazine": 3)"));
}

TEST_F(WeaponFiles, ANewFieldFollowsItsNeighboursManner) {
  const std::string more = R"({"range": 1, "reticle": {"up_degrees": 2, "right_degrees": 1}})";
  const std::string added = R"("reticle": {"right_degrees": 1, "up_degrees": 2})";
  EXPECT_EQ(edited(gun(R"("range": 1)"), more), gun(R"("range": 1, )" + added));
  EXPECT_EQ(edited(gun("\r\n\t\"range\": 1  // Far.\r\n"), more),
            gun("\r\n\t\"range\": 1,  // Far.\r\n\t" + added + "\r\n"));
  EXPECT_EQ(edited(gun("\n  \"range\": 1,\n"), more), gun("\n  \"range\": 1,\n  " + added + ",\n"));
  EXPECT_EQ(edited(gun(""), R"({"range": 1})"), gun(R"("range": 1)"));
}

TEST_F(WeaponFiles, WhatIsRemovedTakesItsLineAndNoOtherComment) {
  const std::string three =
      gun("\n  \"pellets\": 2,\n  // Far.\n  \"range\": 1, // Or not.\n  \"tilt\": {}\n");
  EXPECT_EQ(edited(three, R"({"range": 1})"), gun("\n  // Far.\n  \"range\": 1 // Or not.\n"));
  EXPECT_EQ(edited(gun(R"("pellets": 2, "range": 1, "tilt": {})"), R"({"range": 1})"),
            gun(R"("range": 1)"));
}

TEST_F(WeaponFiles, CommentsStayWithTheirEntriesOfAList) {
  const auto list = [](const char* middle) {
    return gun(fmt::format(
        "\"falloff\": [\n {{\"distance\": 1}}, // Near.\n{} {{\"distance\": 3}} // Far.\n]",
        middle));
  };
  const std::string with = list(" {\"distance\": 2},\n");
  EXPECT_EQ(edited(with, R"({"falloff": [{"distance": 1}, {"distance": 3}]})"), list(""));
  EXPECT_EQ(edited(list(""), R"({"falloff": [{"distance": 1}, {"distance": 2}, {"distance": 3}]})"),
            with);
}

TEST_F(WeaponFiles, AnyExampleCanBeEditedIntoAnyOther) {
  for (const ExampleWeapon& from : example_weapons()) {
    const WeaponFile file(from.name, from.json);
    const WeaponText before = file.read();
    const std::string name = before.setup.weapons().begin()->first;
    for (const ExampleWeapon& to : example_weapons()) {
      const v1::Weapon wanted = parsed<v1::Setup>(to.json).weapons().begin()->second;
      const std::string text = file.edited(before.version, name, wanted);
      EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(
          parsed<v1::Setup>(text).weapons().at(name), wanted))
          << text;
      EXPECT_EQ(text.substr(0, text.find('{')), before.bytes.substr(0, before.bytes.find('{')));
    }
  }
}

TEST_F(WeaponFiles, ARequestsSetupIsEditedWhereItIs) {
  const auto request = [](const char* range) {
    return R"({"shots": [{"id": 1}], "setup": )" + gun(std::string(R"("range": )") + range) + "}";
  };
  EXPECT_EQ(edited(request("1"), R"({"range": 2})"), request("2"));
}

TEST_F(WeaponFiles, SavingKeepsALinkAndPermissionsAndLeavesNothingBehind) {
  overwrite(folder_ / "real.json", gun(R"("range": 1)"));
  fs::permissions(folder_ / "real.json", static_cast<fs::perms>(0666));
  fs::create_symlink("real.json", folder_ / "link.json");
  WeaponFile(folder_ / "link.json").write("new");
  EXPECT_EQ(read_bytes(folder_ / "real.json"), "new");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link.json"));
  EXPECT_EQ(fs::status(folder_ / "real.json").permissions(), static_cast<fs::perms>(0666));
  EXPECT_EQ(files_in(folder_).size(), 2U);
}

TEST_F(WeaponFiles, NothingIsWrittenOverAnothersChangeOrAReadOnlyFileOrUtf16) {
  const fs::path path = folder_ / "gun.json";
  overwrite(path, gun(R"("range": 1)"));
  const WeaponFile file(path);
  const std::string version = file.read().version;
  overwrite(path, gun(R"("range": 2)"));
  EXPECT_THAT(failure_of([&] { return file.edited(version, "gun", {}); }), HasSubstr("changed it"));

  std::string wide = "\xFF\xFE";
  for (const char letter : gun(R"("range": 3)")) wide += {letter, '\0'};
  overwrite(path, wide);
  EXPECT_EQ(file.read().setup.weapons().at("gun").range(), 3);
  EXPECT_THAT(failure_of([&] { return file.edited(file.read().version, "gun", {}); }),
              HasSubstr("UTF-16"));

  fs::permissions(path, fs::perms::owner_read);
  EXPECT_THAT(failure_of([&] { file.write(""); }), HasSubstr("read-only"));
  EXPECT_EQ(read_bytes(path), wide);
}

}  // namespace
}  // namespace salvo
