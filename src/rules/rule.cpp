#include "rules/rule.hpp"

#include "base/file.hpp"
#include "base/json_view.hpp"
#include "faults/written_response.hpp"

namespace mishap::rules {
namespace {

constexpr size_t kLargestFile = 64 * kMiB;

std::string_view type_of(const std::filesystem::path& file) {
  constexpr auto kTypes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{".json", "application/json"},
                                                                    {".html", "text/html; charset=utf-8"},
                                                                    {".js", "text/javascript"},
                                                                    {".mjs", "text/javascript"},
                                                                    {".css", "text/css"},
                                                                    {".txt", "text/plain; charset=utf-8"},
                                                                    {".xml", "application/xml"},
                                                                    {".svg", "image/svg+xml"},
                                                                    {".png", "image/png"},
                                                                    {".jpg", "image/jpeg"},
                                                                    {".jpeg", "image/jpeg"},
                                                                    {".wasm", "application/wasm"},
                                                                    {".sse", "text/event-stream"}});
  for (const auto& [extension, type] : kTypes) {
    if (iequals(file.extension().native(), extension)) return type;
  }
  return "application/octet-stream";
}

}  // namespace

Result<http::WholeResponse> MapLocal::response() const {
  Result<std::string> content = file.empty() ? body : read_file(file, kLargestFile);
  if (!content) return fail(content.error());
  const std::string_view type = !file.empty()                        ? type_of(file)
                                : JsonDocument(body).root().exists() ? "application/json"
                                                                     : "text/plain; charset=utf-8";
  auto made = http::WholeResponse::make(status, type, std::move(*content));
  faults::override_headers(headers, made.head.headers);
  return made;
}

}  // namespace mishap::rules
