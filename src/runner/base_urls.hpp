#pragma once

#include <vector>

#include "base/environment.hpp"
#include "llm/provider.hpp"
#include "proxy/shared.hpp"

namespace mishap::runner {

/// A port for each provider's base-URL variable. Throws a UsageError if one that the user has set is not a URL.
std::vector<proxy::Forward> base_url_forwards(const Environment& inherited, const llm::Provider* only, bool offline);

}  // namespace mishap::runner
