#include "tools/text/json_reader.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "tests/files/scratch.h"
#include "tests/protobuf_text.h"

namespace salvo {
namespace {

namespace pb = google::protobuf;
using testing::HasSubstr;

/// A message with a field of every kind, as a descriptor, so that no code need be generated.
constexpr const char* kSampleProto = R"(
  name: "sample.proto" syntax: "proto3"
  enum_type { name: "Part" value [{ name: "PART_UNSPECIFIED" number: 0 },
      { name: "PART_HEAD" number: 1 }, { name: "PART_LEFT_ARM" number: 2 }] }
  message_type {
    name: "Sample"
    field { number: 1 name: "range_m" type: TYPE_FLOAT }
    field { number: 2 name: "time_s" type: TYPE_DOUBLE }
    field { number: 3 name: "score" type: TYPE_INT32 }
    field { number: 4 name: "offset" type: TYPE_SINT64 }
    field { number: 5 name: "count" type: TYPE_UINT32 }
    field { number: 6 name: "match_seed" type: TYPE_FIXED64 }
    field { number: 7 name: "solid" type: TYPE_BOOL }
    field { number: 8 name: "name" type: TYPE_STRING }
    field { number: 9 name: "blob" type: TYPE_BYTES }
    field { number: 10 name: "part" type_name: "Part" }
    field { number: 11 name: "scale" type: TYPE_FLOAT oneof_index: 1 proto3_optional: true }
    field { number: 12 name: "xs" type: TYPE_FLOAT label: LABEL_REPEATED }
    field { number: 13 name: "shots" type_name: "Sample" label: LABEL_REPEATED }
    field { number: 14 name: "weapons" type_name: "WeaponsEntry" label: LABEL_REPEATED }
    field { number: 15 name: "parts" type_name: "PartsEntry" label: LABEL_REPEATED }
    field { number: 16 name: "radius" type: TYPE_FLOAT oneof_index: 0 }
    field { number: 17 name: "box" type_name: "Sample" oneof_index: 0 }
    field { number: 18 name: "seeds" type: TYPE_UINT64 label: LABEL_REPEATED }
    oneof_decl [{ name: "shape" }, { name: "_scale" }]
    nested_type { name: "WeaponsEntry" options { map_entry: true }
      field { number: 1 name: "key" type: TYPE_STRING }
      field { number: 2 name: "value" type_name: "Sample" } }
    nested_type { name: "PartsEntry" options { map_entry: true }
      field { number: 1 name: "key" type: TYPE_UINT32 }
      field { number: 2 name: "value" type_name: "Part" } }
  })";

class JsonReader : public testing::Test {
 protected:
  void SetUp() override {
    pb::FileDescriptorProto file;
    ASSERT_TRUE(pb::TextFormat::ParseFromString(kSampleProto, &file));
    prototype_ = factory_.GetPrototype(pool_.BuildFile(file)->message_type(0));
  }

  std::string read(const std::string& json) {
    const std::unique_ptr<pb::Message> message(prototype_->New());
    read_json(json, "r.json", *message);
    return protobuf_text(*message);
  }

  std::string error(const std::string& json) {
    return refusal([&] { return read(json); });
  }

  /// What protobuf's own text format makes of `text`.
  std::string from_text(const std::string& text) {
    const std::unique_ptr<pb::Message> message(prototype_->New());
    EXPECT_TRUE(pb::TextFormat::ParseFromString(text, message.get()));
    return protobuf_text(*message);
  }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  const pb::Message* prototype_ = nullptr;
};

TEST_F(JsonReader, EveryKindOfFieldIsReadAmidCommentsAndTrailingCommas) {
  EXPECT_EQ(read(R"(// A note.
      {"rangeM": "1.5", /** seconds **/ "time_s": 0.1, "score": -3, "solid": true, "scale": 0,
       "name": "a//b,]\u00e9\ud83c\udfaf", "blob": "AP_-", "part": 2, "xs": [1, "2",],
       "shots": [{}, {"box": {"count": "4"},},], "weapons": {"b": {"part": "PART_HEAD"}, "a": {}},
       "parts": {"7": "PART_HEAD"},} // The end.)"),
            from_text(R"(range_m: 1.5 time_s: 0.1 score: -3 solid: true scale: 0
                name: "a//b,]é🎯" blob: "\000\377\376" part: PART_LEFT_ARM xs: [1, 2]
                shots {} shots { box { count: 4 } } weapons { key: "a" value {} }
                weapons { key: "b" value { part: PART_HEAD } } parts { key: 7 value: PART_HEAD })"));
}

TEST_F(JsonReader, IntegersAreExactInEverySpelling) {
  EXPECT_EQ(read(R"({"offset": -9223372036854775808, "seeds": [18446744073709551615,
                     "9007199254740993", 9007199254740993.0, 1.5e+3, 1200e-2, -0.0]})"),
            from_text("offset: -9223372036854775808 seeds: [18446744073709551615, "
                      "9007199254740993, 9007199254740993, 1500, 12, 0]"));
}

TEST_F(JsonReader, FloatsAreRoundedOnce) {
  // Just above the midpoint of 1 and the next float; by way of a double it would round down.
  EXPECT_EQ(read(R"({"xs": [1.0000000596046447753906251, 1e-60, 3.4028235e38]})"),
            "xs: 1.00000012 xs: 0 xs: 3.40282347e+38");
}

TEST_F(JsonReader, NanAndInfinityPassThrough) {
  EXPECT_EQ(read(R"({"xs": ["NaN", "Infinity", "-Infinity", NaN, -Infinity]})"),
            from_text("xs: [nan, inf, -inf, nan, -inf]"));
}

TEST_F(JsonReader, NullLeavesAFieldUnset) {
  EXPECT_EQ(read(R"({"scale": null, "xs": null, "weapons": null, "radius": 1, "box": null})"),
            "radius: 1");
}

TEST_F(JsonReader, AMistakeIsRefusedWithItsLinePathAndCause) {
  const std::vector<BadFile> members = {
      {R"("radious": 1)", R"(: Sample has no field "radious"; did you mean "radius"?)"},
      {R"("Range": 1)", R"(: Sample has no field "Range"; did you mean "range_m"?)"},
      {R"("nmae": 1)", R"(: Sample has no field "nmae"; did you mean "name"?)"},
      {R"("zzz": 1)", R"(: Sample has no field "zzz"; it has range_m, time_s)"},
      {R"("part": "head")",
       R"(.part: found "head", but Part has no such value; did you mean "PART_HEAD"?)"},
      {R"("part": 3)", R"(.part: found "3", but Part has no such value)"},
      {R"("range_m": 1, "rangeM": 2)", ".range_m: this field is given twice"},
      {R"("box": {}, "radius": 0)", ".radius: only one of box and radius"},
      {R"("weapons": {"a": {}, "a": {}})", R"(.weapons["a"]: this key is given twice)"},
      {R"("parts": {"1": 1, "1.0": 1})", R"(.parts["1.0"]: this key is given twice)"},
      {R"("weapons": {"a": {"count": -1}})",
       R"(.weapons["a"].count: found "-1", but expected a whole)"},
      {R"("count": 4294967296)", ".count: found"},
      {R"("count": 1.5)", ".count: found"},
      {R"("count": "")", ".count: found"},
      {R"("xs": [1, 1e39])", R"(.xs[1]: found "1e39", but expected a number no larger)"},
      {R"("xs": [1, null])", ".xs[1]: expected a number"},
      {R"("xs": [[1]])", ".xs[0]: expected a number"},
      {R"("xs": 1)", ".xs: expected a list"},
      {R"("box": [1])", ".box: expected an object"},
      {R"("weapons": [])", ".weapons: expected an object"},
      {R"("solid": 1)", R"(.solid: found "1", but expected true or false)"},
      {R"("name": 1)", R"(.name: found "1", but expected text in quotes)"},
      {R"("name": "\udc00")", ".name: this text is not valid Unicode"},
      {R"("count" 1)", ".count: expected a colon"},
      {R"("count": 1 "score": 2)", ": expected a comma"}};
  for (const BadFile& member : members) {
    EXPECT_THAT(error("{\n\"shots\": [{},\n{" + member.text + "}\n]}"),
                HasSubstr("r.json, line 3: shots[1]" + member.message));
  }
}

TEST_F(JsonReader, OnlyOneWholeObjectIsAFile) {
  const std::vector<BadFile> files = {
      {" \n", "r.json: the file is empty"},
      {"[]", "line 1: expected an object"},
      {"null", "line 1: expected an object"},
      {"{}\n{}", "line 2: more text follows"},
      {"{\n\"xs\": [1\n\n", "line 2: xs[1]: the file ends too early"},
      {std::string("{}\0{", 4), "zero byte"}};
  for (const BadFile& file : files) EXPECT_THAT(error(file.text), HasSubstr(file.message));
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += R"({"box":)";
  EXPECT_THAT(error(deep), HasSubstr("nested more than 100 deep"));
}

TEST_F(JsonReader, NoErrorShowsASeed) {
  for (const char* json :
       {R"({"match_seed": -98765})", R"({"matchSeed": "98765x"})", R"({"seeds": [98765.5]})",
        R"({"seeds": 98765})", R"({"sede": 98765})", R"({"match_seed" 98765})",
        R"({"match_seed: 98765, "count": 1})", R"({"seeds": [], "seeds": [98765]})"}) {
    EXPECT_THAT(error(json), testing::AllOf(HasSubstr("line 1"), testing::Not(HasSubstr("98765"))));
  }
}

}  // namespace
}  // namespace salvo
