#include "bench/rays/jolt_peer.h"

// clang-format off
#include <Jolt/Jolt.h>  // It must come before the others.
// clang-format on
#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/RegisterTypes.h>

namespace salvo::bench {
namespace {

void start_jolt() {
  if (JPH::Factory::sInstance != nullptr) return;
  JPH::RegisterDefaultAllocator();
  static JPH::Factory factory;
  JPH::Factory::sInstance = &factory;
  JPH::RegisterTypes();
}

}  // namespace

struct JoltPeer::Shapes {
  JPH::RefConst<JPH::Shape> level;
};

JoltPeer::JoltPeer(const MeshData& mesh) : shapes_(std::make_unique<Shapes>()) {
  start_jolt();
  JPH::VertexList vertices;
  JPH::IndexedTriangleList triangles;
  for (const Vec3 position : mesh.positions)
    vertices.emplace_back(position.x, position.y, position.z);
  for (size_t at = 0; at < mesh.indices.size(); at += 3)
    triangles.emplace_back(mesh.indices[at], mesh.indices[at + 1], mesh.indices[at + 2], 0);
  JPH::MeshShapeSettings settings(std::move(vertices), std::move(triangles));
  settings.mBuildQuality = JPH::MeshShapeSettings::EBuildQuality::FavorRuntimePerformance;
  const JPH::Shape::ShapeResult result = settings.Create();
  if (result.HasError()) throw std::runtime_error("Jolt: " + std::string(result.GetError()));
  shapes_->level = result.Get();
}

JoltPeer::~JoltPeer() = default;

void JoltPeer::sweep(const Workload& workload, Slice slice, Answers& answers) const {
  JPH::SphereShape sphere(workload.radius);
  sphere.SetEmbedded();
  JPH::ShapeCastSettings settings;
  settings.SetBackFaceMode(JPH::EBackFaceMode::CollideWithBackFaces);
  settings.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
  const JPH::Vec3 unscaled = JPH::Vec3::sOne();
  for (uint32_t index = slice.first; index < slice.first + slice.count; ++index) {
    const float* ray = &workload.rays[6 * size_t{index}];
    const float range = workload.ranges[index];
    const JPH::ShapeCast cast(&sphere, unscaled, JPH::Mat44::sTranslation({ray[0], ray[1], ray[2]}),
                              JPH::Vec3(ray[3], ray[4], ray[5]) * range);
    JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> closest;
    JPH::CollisionDispatch::sCastShapeVsShapeLocalSpace(
        cast, settings, shapes_->level, unscaled, {}, JPH::Mat44::sIdentity(), {}, {}, closest);
    answers.distances[index] = closest.HadHit() ? closest.mHit.mFraction * range : kMissDistance;
  }
}

}  // namespace salvo::bench
