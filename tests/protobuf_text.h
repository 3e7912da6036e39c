#pragma once

#include <google/protobuf/text_format.h>

namespace salvo {

/// On one line. Protobuf's own debug strings are made not to parse, and vary from run to run.
inline std::string protobuf_text(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  if (printer.PrintToString(message, &text) && !text.empty()) text.pop_back();
  return text;
}

}  // namespace salvo
