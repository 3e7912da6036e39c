#include "bench/rays/embree_peer.h"

#include <algorithm>
#include <cstring>

namespace salvo::bench {
namespace {

std::string device_options(InstructionSet set) {
  if (set == InstructionSet::kAvx512) return "threads=1,isa=avx512,frequency_level=simd512";
  return set == InstructionSet::kAvx2 ? "threads=1,isa=avx2" : "threads=1";
}

/// The rays of one slice on their way through Embree.
class EmbreeCast {
 public:
  EmbreeCast(RTCScene scene, bool coherent, const Workload& workload, Answers& answers)
      : scene_(scene), workload_(workload), answers_(answers) {
    rtcInitIntersectArguments(&closest_);
    rtcInitOccludedArguments(&any_);
    closest_.flags = any_.flags =
        coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    closest_.feature_mask = any_.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
  }

  void single(size_t index) {
    const float* numbers = &workload_.rays[6 * index];
    RTCRayHit query;
    query.ray = {numbers[0], numbers[1], numbers[2],
                 0,          numbers[3], numbers[4],
                 numbers[5], 0,          workload_.ranges[index],
                 ~0U,        0,          0};
    if (workload_.any_hit) {
      rtcOccluded1(scene_, &query.ray, &any_);
      answers_.distances[index] = query.ray.tfar < 0 ? 0 : kMissDistance;
      return;
    }
    query.hit = {};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene_, &query, &closest_);
    const RTCHit& hit = query.hit;
    write_hit(index, hit.geomID, query.ray.tfar, hit.primID, {hit.Ng_x, hit.Ng_y, hit.Ng_z});
  }

  /// Cuts each group into packets. What is left over goes first: a sight group's centre.
  template <class Packet, auto kIntersect, auto kOccluded>
  void packets(Slice slice, uint32_t group_size) {
    constexpr auto kWidth = static_cast<uint32_t>(std::extent_v<decltype(Packet::ray.tfar)>);
    Packet query{};
    std::ranges::fill(query.ray.mask, ~0U);
    for (uint32_t group = slice.first; group < slice.first + slice.count; group += group_size) {
      uint32_t count = (group_size - 1) % kWidth + 1;
      for (uint32_t first = group; first < group + group_size; first += count, count = kWidth) {
        if (count == 1) {
          single(first);
          continue;
        }
        alignas(64) int valid[kWidth];
        for (uint32_t lane = 0; lane < kWidth; ++lane) valid[lane] = lane < count ? -1 : 0;
        fill(query, first, count);
        if (workload_.any_hit) {
          kOccluded(valid, scene_, &query.ray, &any_);
        } else {
          kIntersect(valid, scene_, &query, &closest_);
        }
        write(query, first, count);
      }
    }
  }

 private:
  template <class Packet>
  void fill(Packet& query, size_t first, uint32_t count) const {
    for (uint32_t lane = 0; lane < count; ++lane) {
      const float* numbers = &workload_.rays[6 * (first + lane)];
      query.ray.org_x[lane] = numbers[0];
      query.ray.org_y[lane] = numbers[1];
      query.ray.org_z[lane] = numbers[2];
      query.ray.dir_x[lane] = numbers[3];
      query.ray.dir_y[lane] = numbers[4];
      query.ray.dir_z[lane] = numbers[5];
      query.ray.tfar[lane] = workload_.ranges[first + lane];
    }
    std::ranges::fill(query.hit.geomID, RTC_INVALID_GEOMETRY_ID);
  }

  template <class Packet>
  void write(const Packet& query, size_t first, uint32_t count) {
    const auto& hit = query.hit;
    for (uint32_t lane = 0; lane < count; ++lane) {
      if (workload_.any_hit) {
        answers_.distances[first + lane] = query.ray.tfar[lane] < 0 ? 0 : kMissDistance;
      } else {
        write_hit(first + lane, hit.geomID[lane], query.ray.tfar[lane], hit.primID[lane],
                  {hit.Ng_x[lane], hit.Ng_y[lane], hit.Ng_z[lane]});
      }
    }
  }

  void write_hit(size_t index, uint32_t geometry, float distance, uint32_t triangle, Vec3 normal) {
    answers_.distances[index] = geometry != RTC_INVALID_GEOMETRY_ID ? distance : kMissDistance;
    answers_.triangles[index] = triangle;
    std::memcpy(&answers_.normals[3 * index], &normal, sizeof(normal));
  }

  RTCScene scene_;
  const Workload& workload_;
  Answers& answers_;
  RTCIntersectArguments closest_;
  RTCOccludedArguments any_;
};

}  // namespace

std::string EmbreeCall::name() const {
  const std::string packets = std::to_string(width) + (by_group ? " by group" : " filled");
  return (width == 1 ? "single" : packets) + (coherent ? ", coherent" : "");
}

std::vector<EmbreeCall> embree_calls(const Workload& workload) {
  std::vector<EmbreeCall> calls;
  for (const uint32_t width : {1, 4, 8, 16}) {
    for (const bool coherent : {false, true}) {
      calls.push_back({width, false, coherent});
      if (width > 1 && workload.group_size > 1) calls.push_back({width, true, coherent});
    }
  }
  return calls;
}

EmbreePeer::EmbreePeer(InstructionSet set)
    : device_(rtcNewDevice(device_options(set).c_str()), rtcReleaseDevice) {
  if (!device_) throw std::runtime_error("Embree refuses " + device_options(set));
  const auto count_bytes = [](void* total, ssize_t bytes, bool /*after*/) {
    *static_cast<ssize_t*>(total) += bytes;
    return true;
  };
  rtcSetDeviceMemoryMonitorFunction(device_.get(), count_bytes, &allocated_bytes_);
}

void EmbreePeer::build(const MeshData& mesh) {
  scene_.reset(rtcNewScene(device_.get()));
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene_.get(), RTC_BUILD_QUALITY_HIGH);
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_HIGH);
  const auto copy = [&](RTCBufferType type, RTCFormat format, const void* triples, size_t count) {
    std::memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, count), triples, 12 * count);
  };
  copy(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.positions.data(), mesh.positions.size());
  copy(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.indices.data(), mesh.indices.size() / 3);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene_.get(), geometry);
  rtcReleaseGeometry(geometry);
  const ssize_t before = allocated_bytes_;
  rtcCommitScene(scene_.get());
  bvh_bytes_ = allocated_bytes_ - before;
  if (rtcGetDeviceError(device_.get()) != RTC_ERROR_NONE) {
    throw std::runtime_error("Embree could not build its BVH");
  }
}

void EmbreePeer::cast(EmbreeCall call, const Workload& workload, Slice slice,
                      Answers& answers) const {
  EmbreeCast rays(scene_.get(), call.coherent, workload, answers);
  const uint32_t group_size = call.by_group ? workload.group_size : slice.count;
  if (call.width == 4) {
    rays.packets<RTCRayHit4, rtcIntersect4, rtcOccluded4>(slice, group_size);
  } else if (call.width == 8) {
    rays.packets<RTCRayHit8, rtcIntersect8, rtcOccluded8>(slice, group_size);
  } else if (call.width == 16) {
    rays.packets<RTCRayHit16, rtcIntersect16, rtcOccluded16>(slice, group_size);
  } else {
    for (uint32_t ray = 0; ray < slice.count; ++ray) rays.single(slice.first + ray);
  }
}

}  // namespace salvo::bench
