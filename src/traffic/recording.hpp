#pragma once

#include <filesystem>
#include <mutex>
#include <set>

#include "base/string_map.hpp"
#include "faults/subject.hpp"

namespace mishap::traffic {

/// Responses to give again, each to the same method, URL and body as before. Safe to share between threads.
class Recording : Pinned {
 public:
  /// From HAR. Each throws a UsageError that names the place.
  Recording(std::string_view har, const std::string& file_name);
  static std::shared_ptr<Recording> load(const std::filesystem::path& path);

  /// The responses to one request.
  struct Replies {
    std::vector<http::WholeResponse> responses;
    std::atomic<size_t> given = 0;

    /// In order, and then the last one again and again.
    const http::WholeResponse& next() { return responses[std::min(given++, responses.size() - 1)]; }
  };

  /// Moves in the entries for requests that it has none for.
  void take_missing_from(Recording& other);

  bool has_origin(const http::Origin& origin) const { return origins_.contains(origin.url()); }
  bool has_port(uint16_t port) const { return ports_.contains(port); }
  /// Null for a miss. The subject must have its body.
  Replies* find(const faults::Subject& subject);
  /// For a miss: a sentence that names the nearest entry.
  std::string explain_miss(const faults::Subject& subject) const;

 private:
  friend class HarReader;

  /// By method and URL, and then by range and body; all redacted.
  std::map<std::string, StringMap<Replies>> entries_;
  std::set<std::string> origins_;
  std::set<uint16_t> ports_;
  /// Why the entries for a method and URL cannot be given again.
  StringMap<std::string> unusable_;
};

}  // namespace mishap::traffic
