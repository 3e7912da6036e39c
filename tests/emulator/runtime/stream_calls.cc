// The runtime's calls about streams, events and waiting.
#include <chrono>
#include <memory>

#include "tests/emulator/output.h"
#include "tests/emulator/runtime/device.h"
#include "tests/emulator/runtime/queues.h"

/// What a cudaEvent_t points to.
struct CUevent_st {
  int device;
  bool is_timed;
  salvo::emulator::Mark mark;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

namespace salvo::emulator {
namespace {

cudaError_t status_of(cudaStream_t stream) {
  return report(is_lost(device_of_stream(stream)) ? cudaErrorLaunchFailure : cudaSuccess);
}

cudaError_t synchronize(Mark mark) {
  write_traffic("wait");
  wait_for(mark);
  return status_of(mark.stream);
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceSynchronize() {
  write_traffic("wait");
  wait_for_device(current_device());
  return report();
}

cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -1;
  return report();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = create_stream((flags & cudaStreamNonBlocking) == 0);
  return report();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return report(destroy_stream(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return synchronize(enqueue(stream, {})); }

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return poll_stream(stream) ? status_of(stream) : cudaErrorNotReady;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  enqueue(stream, {}, event->mark);
  return report();
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return report();
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t host_fn, void* data) {
  poll_mark(enqueue(stream, {.run = [=] { host_fn(data); }, .may_block = true}));
  return report();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{current_device(), (flags & cudaEventDisableTiming) == 0};
  return report();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return report();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (event->device != device_of_stream(stream)) return report(cudaErrorInvalidResourceHandle);
  event->time = std::make_shared<std::chrono::steady_clock::time_point>();
  event->mark =
      enqueue(stream, {[time = event->time] { *time = std::chrono::steady_clock::now(); }});
  return report();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(event->mark); }

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return poll_mark(event->mark) ? status_of(event->mark.stream) : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  if (!start->time || !end->time || !start->is_timed || !end->is_timed) {
    return report(cudaErrorInvalidResourceHandle);
  }
  if (!poll_mark(end->mark)) return cudaErrorNotReady;
  wait_for(start->mark);
  *ms = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return report();
}

}  // extern "C"
}  // namespace salvo::emulator
