#include "tests/emulator/runtime/queues.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "tests/emulator/output.h"
#include "tests/emulator/runtime/device.h"
#include "tests/emulator/settings.h"

/// What a cudaStream_t points to.
struct CUstream_st {
  struct Entry {
    salvo::emulator::Operation operation;
    std::vector<salvo::emulator::Mark> after;
  };

  int device = 0;
  bool is_blocking = true;
  bool is_running = false;
  bool is_destroyed = false;
  uint64_t finished = 0;
  uint64_t polled = 0;  ///< A thread works towards this many.
  std::deque<Entry> queue;
};

namespace salvo::emulator {
namespace {

std::mutex queues_mutex;
std::mutex device_work_mutex;  // Kernels and copies run one at a time.
auto& stream_progress = *new std::condition_variable;
auto* const default_streams = new CUstream_st[kMaxDevices];
auto& created_streams = *new std::deque<CUstream_st>;  // Marks outlive streams, so none is freed.
auto& busy_streams = *new std::set<cudaStream_t>;

bool is_default(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

Mark end_of(cudaStream_t stream) { return {stream, stream->finished + stream->queue.size()}; }

cudaStream_t resolve(cudaStream_t stream) {
  if (is_default(stream)) {
    stream = &default_streams[current_device()];
    stream->device = current_device();
  }
  if (stream->is_destroyed) fatal("a stream is used after cudaStreamDestroy");
  return stream;
}

/// A device's default stream and its blocking streams wait for each other.
bool are_ordered(cudaStream_t a, cudaStream_t b) {
  cudaStream_t legacy = &default_streams[a->device];
  return a == b || (a->device == b->device && a->is_blocking && b->is_blocking &&
                    (a == legacy || b == legacy));
}

std::vector<Mark> work_ahead_of(cudaStream_t stream) {
  std::vector<Mark> marks;
  for (cudaStream_t other : busy_streams) {
    if (are_ordered(stream, other)) marks.push_back(end_of(other));
  }
  return marks;
}

void run_entry(const CUstream_st::Entry& entry, int device) {
  for (const Mark earlier : entry.after) wait_for(earlier);
  if (!entry.operation.run || is_lost(device)) return;
  std::unique_lock lock(device_work_mutex, std::defer_lock);
  if (!entry.operation.may_block) lock.lock();
  entry.operation.run();
}

}  // namespace

cudaStream_t create_stream(bool is_blocking) {
  const std::lock_guard lock(queues_mutex);
  return &created_streams.emplace_back(CUstream_st{current_device(), is_blocking});
}

bool destroy_stream(cudaStream_t stream) {
  if (is_default(stream)) return false;
  const std::lock_guard lock(queues_mutex);
  resolve(stream)->is_destroyed = true;
  return true;
}

int device_of_stream(cudaStream_t stream) {
  return is_default(stream) ? current_device() : stream->device;
}

Mark enqueue(cudaStream_t stream, Operation operation, Mark after) {
  const std::lock_guard lock(queues_mutex);
  stream = resolve(stream);
  std::vector<Mark> earlier = work_ahead_of(stream);
  earlier.push_back(after);
  stream->queue.push_back({std::move(operation), std::move(earlier)});
  busy_streams.insert(stream);
  return end_of(stream);
}

void wait_for(Mark mark) {
  cudaStream_t stream = mark.stream;
  if (stream == nullptr) return;
  while (true) {
    std::unique_lock lock(queues_mutex);
    stream_progress.wait(lock,
                         [&] { return stream->finished >= mark.count || !stream->is_running; });
    if (stream->finished >= mark.count) return;
    stream->is_running = true;
    const CUstream_st::Entry entry = std::move(stream->queue.front());
    const int device = stream->device;
    lock.unlock();
    run_entry(entry, device);
    lock.lock();
    stream->queue.pop_front();
    ++stream->finished;
    stream->is_running = false;
    if (stream->queue.empty()) busy_streams.erase(stream);
    stream_progress.notify_all();
  }
}

void wait_for_device(int device) {
  std::vector<Mark> marks;
  std::unique_lock lock(queues_mutex);
  for (cudaStream_t stream : busy_streams) {
    if (stream->device == device) marks.push_back(end_of(stream));
  }
  lock.unlock();
  for (const Mark mark : marks) wait_for(mark);
}

bool poll_mark(Mark mark) {
  const std::lock_guard lock(queues_mutex);
  if (mark.stream == nullptr || mark.stream->finished >= mark.count) return true;
  if (mark.stream->polled < mark.count) {
    mark.stream->polled = mark.count;
    std::thread(wait_for, mark).detach();
  }
  return false;
}

bool poll_stream(cudaStream_t stream) {
  std::unique_lock lock(queues_mutex);
  const std::vector<Mark> marks = work_ahead_of(resolve(stream));
  lock.unlock();
  return std::ranges::all_of(marks, poll_mark);
}

}  // namespace salvo::emulator
