#include "host/formats/gltf/compression.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include <numeric>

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

VertexValues read_draco_attribute(Document& document, const Value& primitive, std::string_view name,
                                  size_t width, const Triangles& triangles) {
  const Value id = primitive.extension("KHR_draco_mesh_compression")["attributes"][name];
  const draco::PointAttribute* stored =
      triangles.draco->GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
  if (stored == nullptr || stored->num_components() != width)
    id.fail(name == "POSITION" ? "names no positions" : "names no attribute of that type");
  const Value accessor = document.follow(primitive["attributes"][name], "accessors");
  const Component component = Component::from(accessor["componentType"]);
  const bool normalizes = accessor["normalized"].flag() && !stored->normalized();

  document.count_unpacked(sizeof(float) * width * triangles.vertices.size(), id);
  VertexValues values;
  for (const uint32_t vertex : triangles.vertices) {
    const draco::AttributeValueIndex value = stored->mapped_index(draco::PointIndex(vertex));
    std::array<double, 4>& numbers = values.emplace_back();
    if (value.value() >= stored->size() ||
        !stored->ConvertValue(value, static_cast<int8_t>(width), numbers.data())) {
      id.fail("has a damaged value");
    }
    for (double& number : numbers) number = normalizes ? component.normalize(number) : number;
  }
  return values;
}

Triangles decode_draco(Document& document, const Value& primitive, const Value& extension) {
  const std::string_view packed = document.view_bytes(extension["bufferView"]);
  document.count_unpacked(packed.size(), extension);
  const std::shared_ptr<const draco::Mesh> mesh = decode_draco_mesh(packed, extension);
  document.count_unpacked(sizeof(Point) * (uint64_t{mesh->num_points()} + mesh->num_faces()),
                          extension);

  Triangles triangles{.vertices = std::vector<uint32_t>(mesh->num_points()), .draco = mesh};
  std::iota(triangles.vertices.begin(), triangles.vertices.end(), 0U);
  for (const auto& position : read_draco_attribute(document, primitive, "POSITION", 3, triangles))
    triangles.points.push_back({position[0], position[1], position[2]});
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh->face(face)) {
      if (corner >= mesh->num_points()) extension.fail("has a damaged triangle");
      triangles.indices.push_back(corner.value());
    }
  }
  return triangles;
}

}  // namespace salvo::gltf
