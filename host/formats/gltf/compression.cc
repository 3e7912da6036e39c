#include "host/formats/gltf/compression.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include "host/formats/gltf/accessor.h"

namespace salvo::gltf {
namespace {

/// No meshopt codec compresses more than this, so a larger count is refused before allocating.
constexpr uint64_t kMaxMeshoptRatio = 2048;

void undo_meshopt_filter(const Value& filter, std::string& bytes, size_t stride) {
  const std::string_view name = filter.text();
  const size_t count = bytes.size() / stride;
  if (name == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter && name != "NONE") {
    filter.fail("is unknown, or does not suit the stride");
  }
}

std::unique_ptr<draco::Mesh> decode_draco_mesh(std::string_view packed, const Value& extension) {
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  try {
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (decoded.ok()) return std::move(decoded).value();
    extension.fail("has damaged data: " + decoded.status().error_msg_string());
  } catch (const std::length_error&) {
    extension.fail("has damaged data: a count is too large");
  }
}

}  // namespace

std::string decode_meshopt(std::string_view packed, const Value& extension) {
  const uint64_t count = extension["count"].whole();
  const uint64_t stride = extension["byteStride"].whole();
  const std::string_view mode = extension["mode"].text();

  // The decoders assert these conditions.
  const bool is_index_stride = stride == 2 || stride == 4;
  int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = nullptr;
  if (mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0) {
    decode = meshopt_decodeVertexBuffer;
  } else if (mode == "TRIANGLES" && is_index_stride && count % 3 == 0) {
    decode = meshopt_decodeIndexBuffer;
  } else if (mode == "INDICES" && is_index_stride) {
    decode = meshopt_decodeIndexSequence;
  } else {
    extension.fail("has a mode, stride and count that do not go together");
  }
  if (count * stride > kMaxMeshoptRatio * packed.size()) {
    extension.fail("has too few bytes for its count");
  }

  std::string bytes(count * stride, '\0');
  const int status = decode(bytes.data(), count, stride,
                            reinterpret_cast<const unsigned char*>(packed.data()), packed.size());
  if (status == -1) {
    extension.fail(
        "is damaged or has a newer codec than this meshoptimizer reads; export with "
        "EXT_meshopt_compression or with a fallback buffer");
  }
  if (status != 0) extension.fail("has damaged data");
  undo_meshopt_filter(extension["filter"], bytes, stride);
  return bytes;
}

Triangles decode_draco(Document& document, const Value& primitive, const Value& extension) {
  const std::string_view packed = document.view_bytes(extension["bufferView"]);
  document.count_unpacked(packed.size(), extension);
  const std::unique_ptr<draco::Mesh> mesh = decode_draco_mesh(packed, extension);
  document.count_unpacked(sizeof(Point) * (uint64_t{mesh->num_points()} + mesh->num_faces()),
                          extension);

  const Value id = extension["attributes"]["POSITION"];
  const draco::PointAttribute* stored =
      mesh->GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
  if (stored == nullptr || stored->num_components() != 3) id.fail("names no positions");
  const Value accessor = document.follow(primitive["attributes"]["POSITION"], "accessors");
  const Component component = Component::from(accessor["componentType"]);
  const bool normalized = accessor["normalized"].flag() && !stored->normalized();

  Triangles triangles;
  for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
    const draco::AttributeValueIndex value = stored->mapped_index(point);
    Point position{};
    if (value.value() >= stored->size() || !stored->ConvertValue(value, 3, position.data())) {
      extension.fail("has a damaged position");
    }
    for (double& number : position) number = normalized ? component.normalize(number) : number;
    triangles.points.push_back(position);
  }
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh->face(face)) {
      if (corner >= mesh->num_points()) extension.fail("has a damaged triangle");
      triangles.indices.push_back(corner.value());
    }
  }
  return triangles;
}

}  // namespace salvo::gltf
