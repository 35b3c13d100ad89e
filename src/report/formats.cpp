#include "report/formats.hpp"

#include "base/file.hpp"

namespace mishap::report {
namespace {

namespace fs = std::filesystem;

constexpr auto kExtensions = std::to_array<std::string_view>({".json", ".xml", ".html", ".md"});

}  // namespace

void check_report_path(const fs::path& path) {
  if (!contains(kExtensions, to_lower(path.extension().string())))
    throw UsageError(fmt::format("--report: '{}' does not end in {}", path.string(), fmt::join(kExtensions, ", ")));
  check_writable(path);
}

void write_report(const fs::path& path, const Json& report) {
  const std::string extension = to_lower(path.extension().string());
  if (extension == ".json") return write_file(path, dump_json(report, 2) + "\n");
  const Sheet sheet(report);
  write_file(path, extension == ".xml" ? to_junit(sheet) : extension == ".md" ? to_markdown(sheet) : to_html(sheet));
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable_lines(text)) {
    if (std::string_view("<>&\"'").contains(c)) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
    // XML has no way to hold these two.
    if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf")) escaped.back() = '\xbd';
  }
  return escaped;
}

}  // namespace mishap::report
