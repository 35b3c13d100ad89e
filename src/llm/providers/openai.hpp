#pragma once

#include "llm/provider.hpp"

namespace mishap::llm {

/// Chat Completions, Responses and Embeddings. Azure builds on it.
class OpenAi : public Provider {
 public:
  using Provider::Provider;

  Api api_of(std::string_view path) const override;
  std::string error_event(const Call& call, uint64_t events_sent) const override;
  size_t embedding_size(const Call& call) const override { return call.model.contains("large") ? 3072 : 1536; }

 protected:
  void read_details(Call& call) const override;
  std::string write_whole(const Call& call, const Reply& reply) const override;
  std::string write_stream(const Call& call, const Reply& reply) const override;
  std::string write_embeddings(const Call& call, std::span<const std::vector<float>> vectors) const override;
  http::WholeResponse write_error(const Call& call, Error error) const override;
  void stamp(const Call& call, bool limited, http::Headers& headers) const override;
};

/// The Responses API, which shares little with Chat Completions but its errors.
namespace responses {
void read_details(Call& call);
std::string write_whole(const Call& call, const Reply& reply);
std::string write_stream(const Call& call, const Reply& reply);
std::string error_event(uint64_t events_sent);
}  // namespace responses

constexpr std::string_view kOpenAiServerError =
    "The server had an error while processing your request. Sorry about that!";

}  // namespace mishap::llm
