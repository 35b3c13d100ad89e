#include <nlohmann/json.hpp>

#include "report/findings_text.hpp"
#include "report/formats.hpp"
#include "report/summary.hpp"

namespace mishap::report {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStyleSheet[] = {
#include "style_sheet.inc"
};

std::string_view class_of(Sheet::Tone tone) {
  return std::array{"good", "warning", "bad", "neutral"}.at(static_cast<size_t>(tone));
}

std::string escaped_at(const Json& object, const char* key) { return escape_markup(object.at(key).get<std::string>()); }

std::string time_of(double ms) { return format_duration(from_seconds(ms / 1000)); }

std::string timeline_html(const Json& timeline) {
  const Json& attempts = timeline.at("attempts");
  double length = 0.001;
  for (const Json& attempt : attempts) length = std::max(length, attempt.at("end_ms").get<double>());
  const double scale = std::max(length, 100.0);  // Or an instant failure would look like a long one.
  const auto total = timeline.at("total").get<uint64_t>();
  std::string html =
      fmt::format(R"(<div class="call"><p><code>{}</code><span>{}{} in {}</span></p>)", escaped_at(timeline, "call"),
                  total > attempts.size() ? fmt::format("{} of ", attempts.size()) : "", counted(total, "attempt"),
                  time_of(length));
  for (const Json& attempt : attempts) {
    const auto start = attempt.at("start_ms").get<double>();
    const double took = attempt.at("end_ms").get<double>() - start;
    html += fmt::format(
        R"(<div class="attempt"><span>#{}</span><span>+{:.3f} s</span><div><i class="{}" style="left:{:.2f}%;width:{:.2f}%" title="{}"></i></div><span>{}</span></div>)",
        attempt.at("request").get<uint64_t>(), start / 1000,
        attempt.at("failed") == true     ? "bad"
        : attempt.at("injected") == true ? "warning"
                                         : "good",
        100 * start / scale, 100 * took / scale, time_of(took), escaped_at(attempt, "result"));
  }
  return html + "</div>\n";
}

std::string case_html(const Sheet::Case& one) {
  std::string html = fmt::format(R"(<section class="{}"><h3>{}</h3><p>{}</p>)", class_of(one.tone),
                                 escape_markup(one.name), escape_markup(one.message));
  for (const Json* finding : one.findings) {
    html += fmt::format("<p><b>{}</b>: {}</p>{}", escape_markup(heading_of(*finding)), escaped_at(*finding, "message"),
                        timeline_html(finding->at("timeline")));
    if (finding->contains("remedy")) html += fmt::format(R"(<p class="remedy">{}</p>)", escaped_at(*finding, "remedy"));
  }
  for (const Json* timeline : one.findings.empty() ? one.timelines : std::vector<const Json*>())
    html += timeline_html(*timeline);
  return html + (one.detail.empty() ? "" : "<pre>" + escape_markup(one.detail) + "</pre>") + "</section>\n";
}

std::string table_html(const Sheet& sheet) {
  std::string html = "<table>";
  for (const std::vector<Sheet::Cell>& row : sheet.table) {
    html += "<tr>";
    for (const Sheet::Cell& cell : row)
      html += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", &row == sheet.table.data() ? "th" : "td",
                          class_of(cell.tone), escape_markup(cell.text));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

}  // namespace

std::string to_html(const Sheet& sheet) {
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style>
<h1><span class="{2}">{3}</span> {0}</h1><p class="verdict">{4}</p><dl>)",
                                 escape_markup(sheet.title), kStyleSheet[0].second, class_of(sheet.tone()),
                                 verdict_word(sheet.code), escape_markup(sheet.verdict));
  for (const auto& [label, value] : sheet.facts)
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", label, escape_markup(value));
  html += "</dl>\n" + (sheet.table.size() > 1 ? table_html(sheet) : "");

  std::string standing_out;
  std::string others;
  for (const Sheet::Case& one : sheet.cases) {
    if (Sheet::stands_out(one) || !one.timelines.empty())
      (Sheet::stands_out(one) ? standing_out : others) += case_html(one);
  }
  if (!standing_out.empty()) html += "<h2>What went wrong</h2>\n" + standing_out;
  if (!others.empty()) html += "<details><summary>The other runs</summary>\n" + others + "</details>\n";
  if (!sheet.timelines.empty()) html += "<h2>Calls</h2>\n";
  for (const Json* timeline : sheet.timelines) html += timeline_html(*timeline);
  return html + "</html>\n";
}

}  // namespace mishap::report
