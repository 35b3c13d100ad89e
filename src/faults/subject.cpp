#include "faults/subject.hpp"

#include "base/hash.hpp"
#include "http/coding.hpp"
#include "http/graphql.hpp"

namespace mishap::faults {

Subject::Subject(const http::Request& request, const http::Origin& origin, Peer& peer, Alias alias)
    : request_(request), origin_(origin), alias_(alias), peer_(peer), path_(http::path_of(request.target)) {
  if (path_.contains('%')) path_ = decoded_path_ = http::percent_decode(path_);
  if (!request.has_body()) body_ = "";
}

const std::vector<http::Parameter>& Subject::parameters() {
  if (!parameters_) parameters_ = http::parse_query(http::query_of(request_.target));
  return *parameters_;
}

Result<void> Subject::set_body(std::string_view wire) {
  json_.reset();
  auto coding = http::ContentCoding::of(request_.headers);
  if (!coding) return fail(coding.error());
  if (coding->is_identity()) {
    body_ = wire;
    return {};
  }
  auto decoded = coding->decode(wire, kMaxBodyForConditions);
  if (!decoded) return fail(decoded.error());
  body_ = decoded_body_ = std::move(*decoded);
  return {};
}

JsonView Subject::json() {
  if (!json_) json_.emplace(body_.value_or(""));
  return json_->root();
}

const std::vector<std::string>& Subject::operations() {
  if (operations_) return *operations_;
  std::vector<std::string> names;
  if (const std::string_view body = body_.value_or(""); !body.empty()) {
    // The body is judged by its content: `curl -d` labels JSON as a form.
    if (json().exists()) {
      names = http::operations_in_json(json());
    } else if (request_.media_type() == "application/x-www-form-urlencoded") {
      names = http::operations_in_query(body);
    } else if (const auto name = http::operation_in_document(body); !name.empty()) {
      names.emplace_back(name);
    }
  }
  if (names.empty()) names = http::operations_in_query(http::query_of(request_.target));
  return operations_.emplace(std::move(names));
}

uint64_t Subject::call_identity() const {
  uint64_t identity = origin_.port;
  for (const std::string_view part : std::initializer_list<std::string_view>{
           request_.method, origin_.scheme(), origin_.host, request_.target, body_.value_or("")}) {
    identity = mix(identity, std::hash<std::string_view>{}(part));
  }
  return identity;
}

}  // namespace mishap::faults
