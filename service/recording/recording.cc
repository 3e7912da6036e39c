#include "service/recording/recording.h"

namespace salvo {
namespace {

bool parse_message(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= INT_MAX &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown(text.substr(0, 500));
  std::ranges::replace_if(shown, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return shown;
}

std::string start_content(const RecordingStart& start) {
  std::string content;
  append_number(start.results_version, content);
  append_number(start.unix_microseconds, content);
  return content + start.salvo_version;
}

std::string tick_content(const v1::PlayRequest& request, const v1::PlayResponse& response,
                         MemorySize memory) {
  const uint64_t request_bytes = request.ByteSizeLong();
  std::string content;
  content.reserve(sizeof memory + sizeof request_bytes + request_bytes + response.ByteSizeLong());
  append_number(memory.snapshots, content);
  append_number(memory.recoil_states, content);
  append_number(request_bytes, content);
  if (!request.AppendToString(&content) || !response.AppendToString(&content))
    throw std::runtime_error("a tick is over 2 GiB");
  return content;
}

RecordingReader::RecordingReader(const std::filesystem::path& path)
    : records_(path, kRecordingFormat) {
  const std::optional<Record> record = records_.next();
  if (!record) throw FileError(path.string(), "the file is cut short before its first tick");
  std::string_view rest = record->content;
  if (record->kind != RecordKind::kStart || !take_number(rest, start_.results_version) ||
      !take_number(rest, start_.unix_microseconds)) {
    records_.report_damage("is not the start of a match");
  }
  start_.salvo_version = printable(rest);
}

bool RecordingReader::next(RecordedTick& tick) {
  tick.meshes.clear();
  while (const std::optional<Record> record = records_.next()) {
    switch (record->kind) {
      case RecordKind::kMesh:
        if (!parse_message(record->content, tick.meshes.emplace_back()))
          records_.report_damage("does not parse as a mesh");
        break;
      case RecordKind::kTick:
        read_tick(record->content, tick);
        return true;
      case RecordKind::kEnd:
        if (!records_.is_at_end()) records_.report_damage("ends the match, but more bytes follow");
        why_incomplete_ = printable(record->content);
        return false;
      default:
        records_.report_damage("is of a kind that does not belong there");
    }
  }
  why_incomplete_ = "the file is cut short, or is still being written";
  return false;
}

bool RecordingReader::next_undamaged(RecordedTick& tick) {
  try {
    return next(tick);
  } catch (const DamagedFile&) {
    return false;
  }
}

void RecordingReader::read_tick(std::string_view content, RecordedTick& tick) const {
  uint64_t request_bytes = 0;
  const bool parses = take_number(content, tick.memory.snapshots) &&
                      take_number(content, tick.memory.recoil_states) &&
                      take_number(content, request_bytes) && request_bytes <= content.size() &&
                      parse_message(content.substr(0, request_bytes), tick.request) &&
                      parse_message(content.substr(request_bytes), tick.response);
  if (!parses) records_.report_damage("does not parse as a tick");
}

}  // namespace salvo
