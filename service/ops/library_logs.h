#pragma once

namespace salvo {

/// Sends what gRPC and protobuf log to the server's own log.
void take_over_library_logs();

}  // namespace salvo
