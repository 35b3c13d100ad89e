#pragma once

#include <nghttp2/nghttp2.h>

namespace mishap::http2 {

/// Has nghttp2 allocate from the pool: it makes and frees half a dozen blocks for each stream.
nghttp2_mem pooled_memory();

}  // namespace mishap::http2
