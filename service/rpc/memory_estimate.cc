#include "service/rpc/memory_estimate.h"

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "internal/checkpoint.pb.h"
#include "service/engine/request_error.h"

namespace salvo {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// The low three bits of a tag.
enum class WireType : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kDelimited = 2,
  kGroup = 3,
  kFixed32 = 5
};

/// For the types that the API has.
WireType wire_type_of(const FieldDescriptor& field) {
  if (field.type() == FieldDescriptor::TYPE_FLOAT) return WireType::kFixed32;
  if (field.type() == FieldDescriptor::TYPE_DOUBLE || field.type() == FieldDescriptor::TYPE_FIXED64)
    return WireType::kFixed64;
  return FieldDescriptor::IsTypePackable(field.type()) ? WireType::kVarint : WireType::kDelimited;
}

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
      if (!take_field(type.FindFieldByNumber(static_cast<int>(tag >> 3U)),
                      static_cast<WireType>(tag & 7U)))
        break;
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
  [[nodiscard]] bool take_field(const FieldDescriptor* field, WireType wire) {
    const bool is_delimited = wire == WireType::kDelimited;
    const bool is_list = field != nullptr && field->is_packable();
    const bool is_known = field != nullptr && wire == wire_type_of(*field);
    // Strings, lists and unknown fields each take an allocation too.
    if (is_delimited || !is_known) check(++nested_, limits_.nested_messages, "nested messages");
    if (wire == WireType::kGroup) {
      // The API has no groups, and skipping one would leave its contents uncounted.
      throw RequestError(Code::kInvalidArgument, "the bytes do not parse: they hold a group");
    }
    if (!is_delimited) {
      if (is_list) add_numbers(*field, 1);
      if (uint64_t number = 0; wire == WireType::kVarint) return input_.ReadVarint64(&number);
      return (wire == WireType::kFixed32 && input_.Skip(4)) ||
             (wire == WireType::kFixed64 && input_.Skip(8));
    }
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    if (is_list) return take_list(*field, length);
    const Descriptor* type = field != nullptr ? field->message_type() : nullptr;
    if (type == nullptr) text_bytes_ += 2 * static_cast<size_t>(length);
    // It is opaque only to clients: the engine parses it.
    if (field == checkpoint_field_) type = internal::CheckpointState::descriptor();
    if (type == nullptr) return input_.Skip(length);
    if (type == v1::Shot::descriptor()) check(++shots_, limits_.shots, "shots");
    if (type == v1::CastQuery::descriptor()) check(++casts_, limits_.shots, "casts");
    const auto outer = input_.PushLimit(length);
    walk(*type);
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
      (void)input_.Skip(size);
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
  const FieldDescriptor* checkpoint_field_ = v1::Checkpoint::descriptor()->FindFieldByName("state");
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
