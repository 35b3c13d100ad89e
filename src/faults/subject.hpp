#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/handle.hpp"
#include "base/json_view.hpp"
#include "http/message.hpp"
#include "http/url.hpp"

namespace mishap::faults {

constexpr size_t kMaxBodyForConditions = 16 * kMiB;

/// The names that a client's process goes by, the most telling first. Null or empty if it could not be found.
using AppNames = std::shared_ptr<const std::vector<std::string>>;

/// What is known of the client behind a request. Finding out is slow, so it is asked only on need.
class Peer {
 public:
  virtual ~Peer() = default;
  virtual AppNames app_names() = 0;
};

/// Another address by which a request is known: a forwarded port's, or the vendor's behind a base URL.
struct Alias {
  const http::Origin* origin = nullptr;
  /// Percent-decoded. Empty if it is the request's own.
  std::string_view path;
};

/// A request as conditions see it. Each derived fact is worked out once, when it is first asked for.
class Subject : Pinned {
 public:
  Subject(const http::Request& request, const http::Origin& origin, Peer& peer, Alias alias = {});

  const http::Request& request() const { return request_; }
  const http::Origin& origin() const { return origin_; }
  const http::Origin* alias() const { return alias_.origin; }
  std::string_view alias_path() const { return alias_.path.empty() ? path_ : alias_.path; }
  Peer& peer() const { return peer_; }
  std::string url() const { return origin_.url() + request_.target; }
  /// Percent-decoded.
  std::string_view path() const { return path_; }
  const std::vector<http::Parameter>& parameters();

  /// Gives the whole body as it was sent, which the subject may go on pointing to.
  Result<void> set_body(std::string_view wire);
  /// Decoded. Nothing if it has not been read, or could not be.
  std::optional<std::string_view> body() const { return body_; }
  /// No value unless the body is JSON.
  JsonView json();
  /// The names of its GraphQL operations.
  const std::vector<std::string>& operations();
  /// The same for two requests with the same method, URL and body.
  uint64_t call_identity() const;

 private:
  const http::Request& request_;
  const http::Origin& origin_;
  Alias alias_;
  Peer& peer_;
  std::string_view path_;
  std::string decoded_path_;
  std::optional<std::string_view> body_;
  std::string decoded_body_;
  std::optional<std::vector<http::Parameter>> parameters_;
  std::optional<JsonDocument> json_;
  std::optional<std::vector<std::string>> operations_;
};

}  // namespace mishap::faults
