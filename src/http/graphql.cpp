#include "http/graphql.hpp"

#include "base/text.hpp"
#include "http/url.hpp"

namespace mishap::http {
namespace {

bool in_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

void skip_string(std::string_view& text) {
  const std::string_view quote = text.starts_with(R"(""")") ? R"(""")" : R"(")";
  text.remove_prefix(quote.size());
  while (!text.empty() && !text.starts_with(quote)) text.remove_prefix(text[0] == '\\' && text.size() > 1 ? 2 : 1);
  text.remove_prefix(std::min(text.size(), quote.size()));
}

/// Removes and returns the next name or punctuation mark, passing over comments and strings. Empty at the end.
std::string_view next_token(std::string_view& text) {
  while (!text.empty()) {
    if (text[0] == '#') {
      text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
    } else if (text[0] == '"') {
      skip_string(text);
    } else if (in_name(text[0]) || std::string_view("{}()@").contains(text[0])) {
      const std::string_view token(text.begin(), std::max(text.begin() + 1, std::ranges::find_if_not(text, in_name)));
      text.remove_prefix(token.size());
      return token;
    } else {
      text.remove_prefix(1);
    }
  }
  return {};
}

void add_operation(std::vector<std::string>& names, std::string_view given_name, std::string_view document) {
  const std::string_view name = given_name.empty() ? operation_in_document(document) : given_name;
  if (!name.empty()) names.emplace_back(name);
}

}  // namespace

std::string_view operation_in_document(std::string_view document) {
  int depth = 0;
  bool at_definition = true;
  for (auto token = next_token(document); !token.empty(); token = next_token(document)) {
    if (at_definition && (token == "query" || token == "mutation" || token == "subscription")) {
      const std::string_view name = next_token(document);
      return !name.empty() && in_name(name[0]) ? name : std::string_view();
    }
    if (token == "{" || token == "(") ++depth;
    if (token == "}" || token == ")") --depth;
    at_definition = depth == 0 && token == "}";
  }
  return {};
}

bool only_queries(std::string_view document) {
  int depth = 0;
  bool selects = false;
  for (auto token = next_token(document); !token.empty(); token = next_token(document)) {
    if (depth == 0 && token == "mutation") return false;
    selects = selects || token == "{";
    if (token == "{" || token == "(") ++depth;
    if (token == "}" || token == ")") --depth;
  }
  return selects;
}

std::vector<std::string> operations_in_json(JsonView body) {
  std::vector<std::string> names;
  for (const JsonView request : body.is_array() ? body.items() : PooledVector<JsonView>{body}) {
    add_operation(names, request["operationName"].text(), request["query"].text());
  }
  return names;
}

std::vector<std::string> operations_in_query(std::string_view query) {
  std::string name;
  std::string document;
  for (Parameter& parameter : parse_query(query)) {
    if (parameter.name == "operationName") name = std::move(parameter.value);
    if (parameter.name == "query") document = std::move(parameter.value);
  }
  std::vector<std::string> names;
  add_operation(names, name, document);
  return names;
}

}  // namespace mishap::http
