#include "llm/providers/openai.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm {
namespace {

/// OpenAI's formats behind Azure's gateway, which has its own limits and filters the prompt.
class Azure final : public OpenAi {
 public:
  Azure() : OpenAi("azure", {"*.openai.azure.com", "*.cognitiveservices.azure.com", "*.services.ai.azure.com"}) {}

  using OpenAi::answer;
  http::WholeResponse answer(const Call& call, const Reply& reply) const override {
    if (reply.stop != Stop::Filtered) return OpenAi::answer(call, reply);
    auto response = json_response(
        400,
        R"({"error":{"message":"The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",)"
        R"("type":null,"param":"prompt","code":"content_filter","status":400,"innererror":{"code":"ResponsibleAIPolicyViolation",)"
        R"("content_filter_result":{"hate":{"filtered":false,"severity":"safe"},"self_harm":{"filtered":false,"severity":"safe"},)"
        R"("sexual":{"filtered":false,"severity":"safe"},"violence":{"filtered":true,"severity":"medium"}}}}})");
    stamp(call, /*limited=*/false, response.head.headers);
    return response;
  }

 private:
  void read_details(Call& call) const override {
    std::string_view deployment = name_in_path(call.path, "/deployments/", '/');
    if (call.model.empty()) call.model = take_until(deployment, '/');
    OpenAi::read_details(call);
  }

  http::WholeResponse write_error(const Call& call, Error error) const override {
    if (error.problem != Problem::RateLimited && error.problem != Problem::QuotaExhausted)
      return OpenAi::write_error(call, error);
    // A spent quota is a rate limit that lasts a day.
    const int wait = error.problem == Problem::RateLimited ? kRetryAfterSeconds : 86400;
    auto response = json_response(
        429, fmt::format(FMT_COMPILE(R"({{"error":{{"code":"429","message":{}}}}})"),
                         json_quote(fmt::format(FMT_COMPILE("Requests to {} have exceeded the rate limit of your "
                                                            "current pricing tier. Please retry after {} seconds."),
                                                call.model, wait))));
    response.head.headers.add("Retry-After", std::to_string(wait));
    return response;
  }

  void stamp(const Call& call, bool limited, http::Headers& headers) const override {
    const std::string id = call.uuid();
    headers.add("apim-request-id", id);
    headers.add("x-request-id", id);
    headers.add("x-ratelimit-remaining-requests", limited ? "0" : "499");
    headers.add("x-ratelimit-remaining-tokens", "29000");
  }
};

}  // namespace

const Provider& azure() {
  static const Azure kProvider;
  return kProvider;
}

}  // namespace mishap::llm
