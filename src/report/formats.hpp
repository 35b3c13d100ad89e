#pragma once

#include <filesystem>

#include "report/sheet.hpp"
#include "report/style.hpp"

namespace mishap::report {

std::string to_junit(const Sheet& sheet);
std::string to_markdown(const Sheet& sheet);
std::string to_html(const Sheet& sheet);
std::string to_terminal(const Sheet& sheet, const Style& style);

/// Finds out before a long run what would otherwise go wrong after it. Throws a UsageError or a SetupError.
void check_report_path(const std::filesystem::path& path);
/// In the format that the extension names. Throws SetupError.
void write_report(const std::filesystem::path& path, const Json& report);

/// Text that stays text in XML and HTML.
std::string escape_markup(std::string_view text);

}  // namespace mishap::report
