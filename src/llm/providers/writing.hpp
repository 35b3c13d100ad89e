#pragma once

#include <fmt/compile.h>

#include <ctime>
#include <string>

#include "base/buffer.hpp"
#include "base/json.hpp"
#include "http/message.hpp"

/// What the providers share. They write JSON from templates, because building a document first would cost more than
/// all the rest of a request.
namespace mishap::llm {

/// A stream of server-sent events.
class Events {
 public:
  /// The parts, joined, are the data. An empty name is left out.
  void add(std::string_view name, std::initializer_list<std::string_view> parts, std::string_view line_end = "\n") {
    if (!name.empty()) append({"event: ", name, line_end});
    append({"data: "});
    append(parts);
    append({line_end, line_end});
    ++count_;
  }
  uint64_t count() const { return count_; }
  std::string take() const { return std::string(text_.view()); }

 private:
  void append(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) text_.append(part);
  }

  Buffer text_;
  uint64_t count_ = 0;
};

inline http::WholeResponse json_response(int status, std::string body) {
  return http::WholeResponse::make(status, "application/json", std::move(body));
}

inline std::string json_array(std::span<const float> values) { return fmt::format("[{}]", fmt::join(values, ",")); }

/// A vendor's name for an error: from its table, else its general name for a client's or a server's fault.
inline std::string_view name_for_status(int status, std::initializer_list<std::pair<int, std::string_view>> names,
                                        std::string_view client_fault, std::string_view server_fault) {
  for (const auto& [known, name] : names) {
    if (known == status) return name;
  }
  return status < 500 ? client_fault : server_fault;
}

/// The name in the path between `before` and the last `after`; empty if there is none.
inline std::string_view name_in_path(std::string_view path, std::string_view before, char after) {
  const size_t start = path.find(before);
  if (start == std::string_view::npos) return {};
  path.remove_prefix(start + before.size());
  return path.substr(0, path.rfind(after));
}

}  // namespace mishap::llm
