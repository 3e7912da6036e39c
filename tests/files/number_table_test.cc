#include "host/formats/number_table.h"

#include "tests/files/scratch.h"

namespace salvo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<float> read_points(const std::string& text) {
  return read_number_table(write_file("t.csv", text), {"x", "y", "z"});
}

TEST(NumberTable, EveryFormGivesTheCleanTable) {
  const std::string rows = "0.5,-2,3\n4,1.125,6\n";
  const std::string clean = "x,y,z\n" + rows;
  const std::string european = replaced(replaced(clean, ",", ";"), ".", ",");
  const std::vector<std::string> forms = {
      clean,
      rows,
      european,
      european.substr(6),
      "sep=;\n" + european,
      replaced(european, ";", "\t"),
      replaced(clean, ",", ";"),
      replaced(clean, ",", " | "),
      replaced(clean, ",", "  "),
      replaced(rows, ",", ", "),
      replaced(clean, "\n", ",\r\n"),
      "\uFEFFX (m), Y [m], Z\n" + rows,
      "# x,y,z\n" + rows + "# the end",
      "Eyes of match 12, by \"hand\"\n\n" + clean + ",,\n\n",
      "Eyes of match 12\n" + rows,
      "x y z of the eyes\n" + clean,
      "x,y,z\n0.5,-2,3\nx,y,z\n\n4,1.125,6",
      "x,y,z\n\"0,5\",\u22122,+3\n4e0,\"1,125\",6\u00A0\n",
      "note,z,y,x\n\"a, \"\"b\"\"\nc\",3,-2,.5\n#2 caf\xE9,6,1.125,4\n"};
  for (const std::string& form : forms) {
    EXPECT_THAT(read_points(form), ElementsAre(0.5F, -2, 3, 4, 1.125F, 6)) << form;
  }
}

TEST(NumberTable, AHeaderAloneIsAnEmptyTable) { EXPECT_TRUE(read_points("x,y,z\n").empty()); }

TEST(NumberTable, WhatIsWrongOrAmbiguousIsRefusedWithLineAndCause) {
  const std::vector<BadFile> files = {
      {"", "t.csv: found neither"},
      {"x,y\n1,2\n", "line 1: the header has no column z"},
      {"x,y,z,X\n1,2,3,4\n", "line 1: the header has more than one column x"},
      {"c,b,a\n1,2,3\n", "line 1: the header does not name"},
      {"x,y,z\n\n1,oops,3\n", "line 3: y is \"oops\""},
      {"oops,oops,3\n1,2,3\n", "line 1: x is \"oops\""},
      {"1,2\n1,2,3\n", "line 1: z is missing"},
      {"1,2,3\nx,y,z\n", "line 1: this row of numbers is above"},
      {"x,y,z\n#N/A,#N/A,#N/A\n", "line 2: x is \"#N/A\""},
      {"x,y,z\n1,,3\n", "line 2: y is missing"},
      {"x,y,z\n1,nan,3\n", "not a finite number"},
      {"x,y,z\n1,1e39,3\n", "not a finite number"},
      {"x,y,z\n1,5,2,3\n", "line 2: the row has 4 fields"},
      {"7,1,2,3\n", "needs a header"},
      {"x;y;z\n1.250;2;3\n", "line 2: \"1.250\" is ambiguous"},
      {"x\ty\tz\n1,250\t2\t3\n", "line 2: \"1,250\" is ambiguous"},
      {"x;y;z\n0,5;2;3\n1.250;2;3\n", "line 3: \"1.250\" and \"0,5\" on line 2 mix"},
      {"x;y;z\n1.250,5;2;3\n", "without thousands separators"},
      {"x,y,z,n\n1,2,3,\"a\n4,5,6,\"b\n", "line 2: a quote is not closed"},
      {"x,y,z,n\n1,2,3,\"a\nb\"\n4,5,?\n", "line 4: z is"}};
  for (const BadFile& file : files) {
    EXPECT_THAT(refusal([&] { return read_points(file.text); }), HasSubstr(file.message));
  }
}

TEST(RayTable, AZeroDirectionAndAFarOriginAreRefusedWithTheirLines) {
  const auto read = [](const std::string& row) {
    return read_ray_table(write_file("r.csv", "ox,oy,oz,dx,dy,dz\n\n" + row));
  };
  EXPECT_THAT(read("1e8,2,3,0,0,-1e9"), ElementsAre(1e8F, 2, 3, 0, 0, -1e9F));
  EXPECT_THAT(refusal([&] { return read("1,2,3,0,-0,1e-60"); }),
              HasSubstr("line 3: the direction"));
  EXPECT_THAT(refusal([&] { return read("1,-2e8,3,0,0,1"); }), HasSubstr("line 3: oy"));
}

TEST(CsvField, TextStaysOneFieldAndNeverAFormula) {
  EXPECT_EQ(csv_field(""), "");
  EXPECT_EQ(csv_field("red-brick"), "red-brick");
  EXPECT_EQ(csv_field("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("\t@SUM(A1)"), "\"'\t@SUM(A1)\"");
}

}  // namespace
}  // namespace salvo
