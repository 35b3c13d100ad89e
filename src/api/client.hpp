#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "base/json.hpp"
#include "base/units.hpp"
#include "http/url.hpp"

namespace mishap::api {

/// Calls the API of a running mishap, and waits for each answer. A failed call throws what the server caught: NotFound,
/// a UsageError or a SetupError. With no server it is NotFound.
class Client {
 public:
  using Query = std::map<std::string, std::string>;

  /// Finds the server through MISHAP_API or the state folder, waiting up to `patience` for one to start.
  explicit Client(const Environment& environment, Duration patience = 0s);

  const std::string& host() const { return server_.host; }

  /// `path` is the segments below /api/, not yet encoded.
  Json call(std::string_view method, std::initializer_list<std::string_view> path, const Query& query = {},
            std::string_view body = "") const;
  /// Gives the response's body to `take` as it comes.
  void stream(std::string_view method, std::initializer_list<std::string_view> path, const Query& query,
              std::string_view body, const std::function<void(std::string_view)>& take) const;

 private:
  http::Origin server_;
  std::string token_;
};

}  // namespace mishap::api
