#include "service/rpc/memory_estimate.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "salvo/v1/service.pb.h"
#include "service/engine/request_error.h"

namespace salvo {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

// Bytes per item, summed over its parsed, engine and response forms. A test compares these with a
// real server's memory use.
constexpr size_t kBytesPerRequest = 16384;
constexpr size_t kBytesPerNested = 256;
/// A list doubles as it is parsed, and its arena keeps the old copies.
constexpr size_t kBytesPerNumber = 12;
constexpr size_t kBytesPerShot = 1024;
constexpr size_t kBytesPerTriangle = 140;
constexpr size_t kBytesPerCastAnswer = 60;

class WireWalk {
 public:
  WireWalk(google::protobuf::io::ZeroCopyInputStream& bytes, const Limits& limits)
      : input_(&bytes), limits_(limits) {}

  /// Stops at malformed bytes, which the parser will then refuse.
  void walk(const Descriptor& type) {
    const size_t indices_before = mesh_indices_;
    while (const uint32_t tag = input_.ReadTag()) {
      if (!take_field(type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag)), tag)) break;
    }
    if (&type == v1::Mesh::descriptor())
      check((mesh_indices_ - indices_before) / 3, limits_.triangles, "triangles in a mesh");
  }

  [[nodiscard]] size_t bytes() const {
    check(ray_numbers_ / 6, limits_.rays, "rays");
    return nested_ * kBytesPerNested + numbers_ * kBytesPerNumber + text_bytes_ +
           (shots_ + casts_) * kBytesPerShot + mesh_indices_ / 3 * kBytesPerTriangle +
           ray_numbers_ / 6 * kBytesPerCastAnswer;
  }

 private:
  [[nodiscard]] bool take_field(const FieldDescriptor* field, uint32_t tag) {
    const bool is_delimited =
        WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
    const bool is_list = field != nullptr && field->is_packable();
    const bool is_known =
        field != nullptr && WireFormatLite::GetTagWireType(tag) ==
                                WireFormatLite::WireTypeForFieldType(
                                    static_cast<WireFormatLite::FieldType>(field->type()));
    // Strings, lists and unknown fields each take an allocation too.
    if (is_delimited || !is_known) check(++nested_, limits_.nested_messages, "nested messages");
    if (WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_START_GROUP) {
      // The API has no groups, and skipping one would leave its contents uncounted.
      throw RequestError(Code::kInvalidArgument, "the bytes do not parse: they hold a group");
    }
    if (!is_delimited) {
      if (is_list) add_numbers(*field, 1);
      return WireFormatLite::SkipField(&input_, tag);
    }
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    if (is_list) return take_list(*field, length);
    if (field == nullptr || field->message_type() == nullptr) {
      text_bytes_ += 2 * static_cast<size_t>(length);
      return input_.Skip(length);
    }
    if (field->message_type() == v1::Shot::descriptor()) check(++shots_, limits_.shots, "shots");
    if (field->message_type() == v1::CastQuery::descriptor())
      check(++casts_, limits_.shots, "casts");
    const auto outer = input_.PushLimit(length);
    walk(*field->message_type());
    input_.PopLimit(outer);
    return true;
  }

  [[nodiscard]] bool take_list(const FieldDescriptor& field, int length) {
    if (field.type() == FieldDescriptor::TYPE_FLOAT) {
      if (!input_.Skip(length)) return false;
      add_numbers(field, length / sizeof(float));
      return true;
    }
    for (int size = 0; length > 0; length -= size) {
      const void* data = nullptr;
      if (!input_.GetDirectBufferPointer(&data, &size)) return false;
      size = std::min(size, length);
      const auto* bytes = static_cast<const int8_t*>(data);
      // A varint ends at each byte whose high bit is clear.
      add_numbers(field, std::count_if(bytes, bytes + size, [](int8_t b) { return b >= 0; }));
      input_.Skip(size);
    }
    return true;
  }

  void add_numbers(const FieldDescriptor& field, size_t count) {
    numbers_ += count;
    if (&field == indices_field_) mesh_indices_ += count;
    if (&field == rays_field_ || &field == tick_rays_field_) ray_numbers_ += count;
  }

  static void check(size_t count, size_t limit, const char* what) {
    if (count > limit) {
      throw RequestError(Code::kInvalidArgument,
                         fmt::format("the request has more {} than the limit of {}", what, limit));
    }
  }

  google::protobuf::io::CodedInputStream input_;
  const Limits& limits_;
  const FieldDescriptor* indices_field_ = v1::Mesh::descriptor()->FindFieldByName("indices");
  const FieldDescriptor* rays_field_ = v1::CastRequest::descriptor()->FindFieldByName("rays");
  const FieldDescriptor* tick_rays_field_ = v1::CastQuery::descriptor()->FindFieldByName("rays");
  size_t casts_ = 0;
  size_t nested_ = 0;
  size_t shots_ = 0;
  size_t numbers_ = 0;
  size_t text_bytes_ = 0;
  size_t mesh_indices_ = 0;
  size_t ray_numbers_ = 0;
};

}  // namespace

size_t estimate_by_size(size_t wire_bytes, size_t parsed_bytes) {
  // The engine's form of a request, and the response, are each about as large as the parsed one.
  return kBytesPerRequest + wire_bytes + 3 * std::max(parsed_bytes, 2 * wire_bytes);
}

size_t estimate_by_content(const grpc::ByteBuffer& bytes, const Descriptor& type,
                           const Limits& limits) {
  grpc::ByteBuffer shared = bytes;
  grpc::ProtoBufferReader reader(&shared);
  WireWalk walk(reader, limits);
  walk.walk(type);
  return kBytesPerRequest + bytes.Length() + walk.bytes();
}

}  // namespace salvo
