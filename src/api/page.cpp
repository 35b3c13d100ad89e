#include "api/page.hpp"

#include "http/url.hpp"

namespace mishap::api {
namespace {

constexpr unsigned char kMarkup[] = {
#include "index.html.inc"
};
constexpr unsigned char kScript[] = {
#include "main.js.inc"
};
constexpr unsigned char kStyle[] = {
#include "style.css.inc"
};

struct File {
  std::string_view path;
  std::string_view type;
  std::span<const unsigned char> content;
};

constexpr auto kFiles = std::to_array<File>({{"/", "text/html; charset=utf-8", kMarkup},
                                             {"/main.js", "text/javascript; charset=utf-8", kScript},
                                             {"/style.css", "text/css; charset=utf-8", kStyle}});

/// The page shows whatever was captured, so it may run, load and send nothing but its own.
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

}  // namespace

std::optional<http::WholeResponse> page_file(const http::Request& request) {
  const auto* file = std::ranges::find(kFiles, http::path_of(request.target), &File::path);
  if (file == kFiles.end() || request.method != "GET") return std::nullopt;
  auto response = http::WholeResponse::make(200, file->type, {file->content.begin(), file->content.end()});
  response.head.headers.add("Content-Security-Policy", kPolicy);
  return response;
}

}  // namespace mishap::api
