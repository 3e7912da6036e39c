#include "service/c/reply.h"

#include <climits>
#include <string_view>

#include "service/engine/request_error.h"

namespace salvo {
namespace {

static_assert(SALVO_INVALID_ARGUMENT == static_cast<int>(Code::kInvalidArgument) &&
              SALVO_NOT_FOUND == static_cast<int>(Code::kNotFound) &&
              SALVO_RESOURCE_EXHAUSTED == static_cast<int>(Code::kResourceExhausted) &&
              SALVO_INTERNAL == static_cast<int>(Code::kInternal) &&
              SALVO_UNAVAILABLE == static_cast<int>(Code::kUnavailable));

// Static replies, which are never freed.
constexpr char kNothing[] = "";
constexpr char kOutOfMemory[] = "the process is out of memory";

char* allocate_reply(size_t size, salvo_reply& reply) {
  char* const data = new char[size + 1];
  data[size] = '\0';
  reply = {data, size};
  return data;
}

RequestError any_current_error() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return current_request_error();
  } catch (...) {
    return {Code::kInternal, "an unknown exception was thrown"};
  }
}

}  // namespace

void write_reply(const google::protobuf::MessageLite& response, salvo_reply* reply) {
  if (reply == nullptr) return;
  const size_t size = response.ByteSizeLong();
  if (size > INT_MAX)
    throw RequestError(Code::kResourceExhausted, "the response would be over 2 GiB");
  (void)response.SerializeWithCachedSizesToArray(
      reinterpret_cast<uint8_t*>(allocate_reply(size, *reply)));
}

void write_empty_reply(salvo_reply* reply) noexcept {
  if (reply != nullptr) *reply = {kNothing, 0};
}

salvo_status write_current_error(salvo_reply* reply) noexcept {
  try {
    const RequestError error = any_current_error();
    const std::string_view text = error.what();
    if (reply != nullptr) text.copy(allocate_reply(text.size(), *reply), text.size());
    return static_cast<salvo_status>(error.code());
  } catch (...) {
    if (reply != nullptr) *reply = {kOutOfMemory, sizeof kOutOfMemory - 1};
    return SALVO_RESOURCE_EXHAUSTED;
  }
}

}  // namespace salvo

void salvo_reply_free(salvo_reply* reply) noexcept {
  if (reply == nullptr) return;
  if (reply->data != salvo::kNothing && reply->data != salvo::kOutOfMemory) delete[] reply->data;
  *reply = {};
}
