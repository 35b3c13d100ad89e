#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "llm/provider.hpp"

namespace mishap::llm {

/// Azure has no one address; this stands for any resource.
constexpr std::string_view kSomeAzureUrl = "https://resource.openai.azure.com";

/// A variable that tells an SDK where its API is, and where it led before mishap took it over.
struct BaseUrl {
  std::string_view variable;
  /// The user's own value, else the vendor's.
  std::string url;
  /// The vendor's, by which experiments still know the traffic. Its path is what the SDK expects the variable to end
  /// in.
  std::string vendor_url;
  /// If set, calls with Azure's `api-version` belong at this URL instead.
  std::string azure_url;
};

/// The variables to take over. `only` is the provider that the user named, if any.
std::vector<BaseUrl> base_urls(const Environment& environment, const Provider* only, bool offline);

}  // namespace mishap::llm
