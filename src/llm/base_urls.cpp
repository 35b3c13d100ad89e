#include "llm/base_urls.hpp"

namespace mishap::llm {

std::vector<BaseUrl> base_urls(const Environment& environment, const Provider* only, bool offline) {
  const auto first_of = [&](std::initializer_list<std::string_view> variables, std::string_view otherwise = "") {
    for (const std::string_view variable : variables) {
      if (std::string value(trim(environment.get(variable))); !value.empty()) return value;
    }
    return std::string(otherwise);
  };
  std::vector<BaseUrl> urls;
  // Without `has_default`, a variable that the user has not set leads nowhere that mishap could forward to.
  const auto add = [&](const Provider& provider, std::initializer_list<std::string_view> variables,
                       const std::string& vendor_url, bool has_default) {
    const bool wanted = offline || only == nullptr || only == &provider;
    if (!wanted || (!offline && !has_default && first_of(variables).empty())) return false;
    urls.push_back({.variable = *variables.begin(), .url = first_of(variables, vendor_url), .vendor_url = vendor_url});
    return true;
  };

  // Node's Azure client prefers OPENAI_BASE_URL to its own variable, and refuses to start if it has both that and an
  // endpoint. So the variable stays unset for Azure's users; for others, such calls are still kept away from OpenAI.
  const bool own_openai_url = !environment.get("OPENAI_BASE_URL").empty();
  if ((only != &azure() || own_openai_url) &&
      add(openai(), {"OPENAI_BASE_URL", "OPENAI_API_BASE"}, "https://api.openai.com/v1", true) && !own_openai_url) {
    urls.back().azure_url = first_of({"AZURE_OPENAI_ENDPOINT"}, "https://azure-endpoint-not-set.invalid");
  }
  add(openai(), {"OPENAI_API_BASE", "OPENAI_BASE_URL"}, "https://api.openai.com/v1", true);
  add(anthropic(), {"ANTHROPIC_BASE_URL"}, "https://api.anthropic.com", true);
  add(gemini(), {"GOOGLE_GEMINI_BASE_URL"}, "https://generativelanguage.googleapis.com", true);
  add(gemini(), {"GOOGLE_VERTEX_BASE_URL"}, "https://aiplatform.googleapis.com", false);
  add(azure(), {"AZURE_OPENAI_ENDPOINT"}, std::string(kSomeAzureUrl), false);
  // AWS's signature covers the host, so AWS refuses a signed call that was addressed to mishap.
  add(bedrock(), {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"},
      "https://bedrock-runtime." + first_of({"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1") + ".amazonaws.com",
      only == &bedrock() || !environment.get("AWS_BEARER_TOKEN_BEDROCK").empty());
  return urls;
}

}  // namespace mishap::llm
