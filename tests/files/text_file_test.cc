#include "host/formats/text_file.h"

#include "host/formats/tokens.h"
#include "tests/files/scratch.h"

namespace salvo {
namespace {

using testing::HasSubstr;

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

TEST(ReadText, EveryEncodingAndLineEndGivesTheSameText) {
  const std::string clean = "aé\n€🎯\n";
  for (const std::string& bytes :
       {clean, "\uFEFF" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
        utf16_bytes(u"\uFEFFaé\r\n€🎯\r\n", false), utf16_bytes(u"\uFEFFaé\n€🎯\n", true),
        utf16_bytes(u"aé\n€🎯\n", false), utf16_bytes(u"aé\n€🎯\n", true)}) {
    EXPECT_EQ(read_text(write_file("a.txt", bytes)), clean);
  }
}

TEST(ReadText, MalformedTextIsRefusedWithItsLine) {
  for (const std::string& bytes :
       {std::string("ab\n\xE9t"), std::string("ab\n\xE0\x80\x80"), std::string("ab\n\xED\xA0\x80"),
        std::string("ab\n\xF0\x9F"), std::string("ab\n\0c", 5), utf16_bytes(u"a\n", false) + "b",
        utf16_bytes(u"a\n\xD800z", false), utf16_bytes(u"a\n\xDC00\xDC00", true)}) {
    EXPECT_THAT(refusal([&] { return read_text(write_file("a.txt", bytes)); }),
                HasSubstr("a.txt, line 2: "));
  }
}

TEST(DecodeText, Windows1252KeepsItsUnassignedBytesAsControls) {
  EXPECT_EQ(decode_text("\x80\x81\x8D\xE9\x9D", "a", LegacyText::kReadAsWindows1252),
            "€\u0081\u008Dé\u009D");
}

TEST(DecodeText, LongTextIsDecodedWhole) {
  std::u16string wide;
  std::string clean;
  for (int n = 0; n < 20000; ++n) wide += u"a🎯", clean += "a🎯";
  EXPECT_TRUE(decode_text(utf16_bytes(wide, false), "a", LegacyText::kRefuse) == clean);
}

TEST(IsUtf8, EndsAtTheLastCodePoint) {
  EXPECT_TRUE(is_utf8("\xF4\x8F\xBF\xBF"));
  EXPECT_FALSE(is_utf8("\xF4\x90\x80\x80"));
}

TEST(DecodeBase64, TakesBothAlphabetsAndAnyPaddingButNothingElse) {
  for (const char* text : {"+/8=", "-_8", "+_8===", "+/9"})
    EXPECT_EQ(decode_base64(text), "\xFB\xFF") << text;
  EXPECT_EQ(decode_base64("="), "");
  for (const char* text : {"A", "QQ==QQ==", "QU JD", "QUJD\n", "QQ.."})
    EXPECT_EQ(decode_base64(text), std::nullopt) << text;
}

TEST(ReadText, AMissingFileAndAFolderAreRefusedByName) {
  const std::filesystem::path folder = write_file("a.txt", "").parent_path();
  EXPECT_THAT(refusal([&] { return read_text(folder / "gone"); }),
              HasSubstr("gone: cannot be read"));
  EXPECT_THAT(refusal([&] { return read_text(folder); }), HasSubstr("directory"));
}

TEST(ReadText, ADashIsStandardInput) {
  ASSERT_NE(std::freopen(write_file("in.txt", "piped").c_str(), "r", stdin), nullptr);
  EXPECT_EQ(read_text("-"), "piped");
}

}  // namespace
}  // namespace salvo
