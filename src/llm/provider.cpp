#include "llm/provider.hpp"

namespace mishap::llm {

Provider::Provider(std::string_view name, std::initializer_list<std::string_view> hosts) : name_(name) {
  for (const std::string_view host : hosts) hosts_.push_back(faults::UrlPattern::for_host(host).value());
}

Call Provider::read(std::string_view path, JsonView body, size_t body_size, uint64_t nonce) const {
  Call call{.api = api_of(path), .path = path, .body = body, .nonce = nonce, .input_tokens = (body_size / 4) + 1};
  call.model = body["model"].text();
  call.stream = body["stream"].is_true();
  read_details(call);
  std::erase_if(call.tools, [](const Tool& tool) { return tool.name.empty(); });
  call.wants_json = call.wants_json || call.output_schema.exists();
  return call;
}

http::WholeResponse Provider::answer(const Call& call, const Reply& reply) const {
  http::WholeResponse response;
  if (call.stream) {
    response.head.headers.add("Content-Type", stream_type());
    response.head.set_body_size(std::nullopt);
    response.body = write_stream(call, reply);
  } else {
    response = http::WholeResponse::make(200, "application/json", write_whole(call, reply));
  }
  stamp(call, /*limited=*/false, response.head.headers);
  return response;
}

http::WholeResponse Provider::answer(const Call& call, std::span<const std::vector<float>> embeddings) const {
  auto response = http::WholeResponse::make(200, "application/json", write_embeddings(call, embeddings));
  stamp(call, /*limited=*/false, response.head.headers);
  return response;
}

http::WholeResponse Provider::answer(const Call& call, Error error) const {
  if (error.problem == Problem::Status && error.status == 429) error.problem = Problem::RateLimited;
  http::WholeResponse response = write_error(call, error);
  stamp(call, error.problem == Problem::RateLimited, response.head.headers);
  return response;
}

std::span<const Provider* const> providers() {
  static const std::array kAll{&openai(), &anthropic(), &gemini(), &azure(), &bedrock()};
  return kAll;
}

Result<const Provider*> find_provider(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Provider* provider : providers()) {
    if (iequals(provider->name(), trim(name))) return provider;
    names.push_back(provider->name());
  }
  return fail(unknown_name("provider", name, names));
}

const Provider* provider_at(const faults::Subject& subject) {
  for (const Provider* provider : providers()) {
    if (std::ranges::any_of(provider->hosts(), [&](const faults::UrlPattern& host) { return host.matches(subject); }))
      return provider;
  }
  return nullptr;
}

const Provider& provider_by_path(std::string_view path) {
  const auto all = providers();
  const auto found =
      std::ranges::find_if(all, [&](const Provider* provider) { return provider->api_of(path) != Api::Other; });
  return found == all.end() ? openai() : **found;
}

}  // namespace mishap::llm
