#include "report/findings_text.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/units.hpp"

namespace mishap::report {
namespace {

constexpr size_t kMostFindings = 10;
constexpr size_t kMostAttempts = 8;

}  // namespace

std::string heading_of(const Json& finding) {
  return (finding.contains("remedy") ? "" : "expected ") + finding.at("kind").get<std::string>();
}

std::string timeline_text(const Json& timeline, std::string_view indent) {
  std::string text;
  const Json& attempts = timeline.at("attempts");
  const uint64_t left_out = timeline.at("total").get<uint64_t>() - std::min(attempts.size(), kMostAttempts);
  for (size_t i = 0; i < attempts.size(); ++i) {
    const bool last = i + 1 == attempts.size();
    if (i + 1 >= kMostAttempts && !last) continue;
    if (last && left_out > 0) text += fmt::format("{}{:>10}  and {} more\n", indent, "", left_out);
    const Json& attempt = attempts[i];
    text += fmt::format("{}{:>+8.3f} s  #{} {}\n", indent, attempt.at("start_ms").get<double>() / 1000,
                        attempt.at("request").get<uint64_t>(), printable(attempt.at("result").get<std::string>()));
  }
  return text;
}

std::string findings_text(const Json& findings, const Style& style) {
  std::string text;
  for (size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) {
    const Json& finding = findings[i];
    const uint64_t others = finding.at("calls").get<uint64_t>() - 1;
    const std::string heading = printable(heading_of(finding));
    text += fmt::format("{}: {}{}\n", finding.contains("remedy") ? style.yellow(heading) : style.red(heading),
                        printable(shorten(finding.at("message").get<std::string>(), 400)),
                        others > 0 ? fmt::format("; so did {} like it", counted(others, "call")) : "");
    text += timeline_text(finding.at("timeline"), "  ");
    if (finding.contains("remedy")) text += "  " + style.dim(printable(finding["remedy"].get<std::string>())) + "\n";
  }
  return text + (findings.size() > kMostFindings
                     ? fmt::format("and {} more, which --json or a report lists\n", findings.size() - kMostFindings)
                     : "");
}

}  // namespace mishap::report
