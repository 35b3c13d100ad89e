#include "runner/base_urls.hpp"

#include "llm/base_urls.hpp"

namespace mishap::runner {
namespace {

proxy::Forward forward_as(std::string_view variable, std::string_view url, std::string_view vendor_url) {
  proxy::Forward forward = from_flag(variable, proxy::Forward::to(url, net::Address::loopback(AF_INET, 0)));
  const proxy::Forward vendor = from_flag(variable, proxy::Forward::to(vendor_url, forward.listen));
  forward.variable = variable;
  forward.client_prefix = vendor.path_prefix;
  forward.known_as = std::make_shared<const http::Origin>(vendor.origin);
  return forward;
}

}  // namespace

std::vector<proxy::Forward> base_url_forwards(const Environment& inherited, const llm::Provider* only, bool offline) {
  std::vector<proxy::Forward> forwards;
  for (const llm::BaseUrl& base : llm::base_urls(inherited, only, offline)) {
    proxy::Forward& forward = forwards.emplace_back(forward_as(base.variable, base.url, base.vendor_url));
    if (base.azure_url.empty()) continue;
    proxy::Forward azure = forward_as("AZURE_OPENAI_ENDPOINT", base.azure_url, llm::kSomeAzureUrl);
    azure.client_prefix = forward.client_prefix;
    azure.path_prefix += "/openai";
    forward.for_api_version = std::make_shared<const proxy::Forward>(std::move(azure));
  }
  return forwards;
}

}  // namespace mishap::runner
