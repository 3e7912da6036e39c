#include "tools/text/json_reader.h"

#include <fmt/format.h>
#include <rapidjson/reader.h>

#include "tools/text/message_builder.h"

namespace salvo {
namespace {

// Numbers come as text, to be rounded once, to their field's type. Python writes NaN bare.
constexpr unsigned kJsonFlags =
    rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
    rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseCommentsFlag |
    rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;

constexpr const char* kNotUnicode = "this text is not valid Unicode";

/// Gives RapidJSON's events to a builder.
class JsonEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonEvents> {
 public:
  explicit JsonEvents(MessageBuilder& builder) : builder_(builder) {}

  bool Null() {
    builder_.null();
    return true;
  }
  bool Bool(bool value) {
    builder_.scalar({JsonScalar::Kind::kBool, value ? "true" : "false"});
    return true;
  }
  bool RawNumber(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    builder_.scalar({JsonScalar::Kind::kNumber, {text, length}});
    return true;
  }
  bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    builder_.scalar({JsonScalar::Kind::kString, whole_characters({text, length})});
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    builder_.key(whole_characters({text, length}));
    return true;
  }
  bool StartObject() {
    builder_.open_object();
    return true;
  }
  bool StartArray() {
    builder_.open_list();
    return true;
  }
  bool EndObject(rapidjson::SizeType /*size*/) {
    builder_.close();
    return true;
  }
  bool EndArray(rapidjson::SizeType size) { return EndObject(size); }

 private:
  /// RapidJSON lets half of an escaped surrogate pair through, and protobuf would refuse to send
  /// it.
  static std::string_view whole_characters(std::string_view text) {
    if (!is_utf8(text)) throw JsonMismatch(kNotUnicode);
    return text;
  }

  MessageBuilder& builder_;
};

struct TopLevelKeys : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TopLevelKeys> {
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    if (depth == 1) keys.emplace_back(text, length);
    return true;
  }
  bool StartObject() { return ++depth > 0; }
  bool EndObject(rapidjson::SizeType /*size*/) { return depth-- > 0; }

  int depth = 0;
  std::vector<std::string> keys;
};

std::string_view describe_syntax_error(rapidjson::ParseErrorCode code) {
  switch (code) {
    case rapidjson::kParseErrorDocumentRootNotSingular:
      return "more text follows the closing }";
    case rapidjson::kParseErrorValueInvalid:
      return "expected a value; text needs straight double quotes";
    case rapidjson::kParseErrorObjectMissName:
      return "expected a field's name in straight double quotes";
    case rapidjson::kParseErrorObjectMissColon:
      return "expected a colon after the name";
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
      return "expected a comma or }";
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
      return "expected a comma or ]";
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
      return kNotUnicode;
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringInvalidEncoding:
    case rapidjson::kParseErrorStringMissQuotationMark:
      return "the text lacks its closing quote or has a bad escape; write \\\\ for a backslash";
    case rapidjson::kParseErrorNumberTooBig:
      return "the number is too large";
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent:
      return "the number lacks its last digits";
    default:
      return "this is not valid JSON";
  }
}

}  // namespace

std::vector<std::string> top_level_keys(std::string text) {
  rapidjson::InsituStringStream stream(text.data());
  TopLevelKeys found;
  (void)rapidjson::Reader().Parse<kJsonFlags>(stream, found);
  return found.keys;
}

void read_json(std::string_view text, const std::string& file_name,
               google::protobuf::Message& message) {
  message.Clear();
  MessageBuilder builder(message);
  const auto failure = [&](size_t offset, std::string_view cause) {
    const std::string path = builder.path();
    return FileError(file_name, line_at(text, offset),
                     fmt::format("{}{}{}", path, path.empty() ? "" : ": ", cause));
  };
  const size_t last_visible = text.find_last_not_of(" \t\r\n");
  if (last_visible == std::string_view::npos) throw FileError(file_name, "the file is empty");

  std::string scratch(text);
  rapidjson::InsituStringStream stream(scratch.data());
  JsonEvents events(builder);
  rapidjson::ParseResult result;
  try {
    result = rapidjson::Reader().Parse<kJsonFlags>(stream, events);
  } catch (const JsonMismatch& mismatch) {
    throw failure(stream.Tell(), mismatch.what());
  }
  if (result.IsError()) {
    if (result.Offset() > last_visible) throw failure(last_visible, "the file ends too early");
    throw failure(result.Offset(), describe_syntax_error(result.Code()));
  }
  if (stream.Tell() < text.size()) throw failure(stream.Tell(), "a zero byte is not valid JSON");
}

}  // namespace salvo
