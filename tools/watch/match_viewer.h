#pragma once

#include "tools/watch/recorded_match.h"
#include "tools/web/page_server.h"

namespace salvo {

/// What `salvo watch` answers its page. The match must outlive them. No answer has a seed.
[[nodiscard]] PageCalls viewer_calls(const RecordedMatch& match);

}  // namespace salvo
