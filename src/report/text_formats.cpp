// The formats that show a case as lines of text: JUnit, Markdown and the terminal.
#include <nlohmann/json.hpp>

#include "report/findings_text.hpp"
#include "report/formats.hpp"
#include "report/summary.hpp"
#include "report/table.hpp"

namespace mishap::report {
namespace {

using Tone = Sheet::Tone;

/// A pull request's comment holds 65,536 characters.
constexpr size_t kMostCasesShown = 30;

std::string body_of(const Sheet::Case& one, const Style& style) {
  std::string text;
  for (const Json* finding : one.findings) text += findings_text(Json::array({*finding}), style);
  for (const Json* timeline : one.findings.empty() ? one.timelines : std::vector<const Json*>())
    text += printable(timeline->at("call").get<std::string>()) + "\n" + timeline_text(*timeline, "  ");
  return text + printable_lines(one.detail);
}

/// As code, so that nothing in it is a link, a mention or markup.
std::string markdown_code(std::string_view text) {
  const std::string inner = printable(shorten(text, 300));
  std::string fence = "`";
  while (inner.contains(fence)) fence += '`';
  return inner.empty() ? "" : fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", inner);
}

std::string markdown_cell(std::string_view text) {
  std::string escaped;
  for (const char c : markdown_code(text)) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

std::string indented(std::string_view text, std::string_view indent) {
  std::string lines;
  while (!text.empty()) lines.append(indent).append(take_until(text, '\n')) += '\n';
  return lines;
}

std::string painted(const Sheet::Cell& cell, const Style& style) {
  const std::string text = printable(shorten(cell.text, 100));
  return cell.tone == Tone::Bad       ? style.red(text)
         : cell.tone == Tone::Warning ? style.yellow(text)
         : cell.tone == Tone::Good    ? style.dim(text)
                                      : text;
}

template <class Show>
std::string cases_that_stand_out(const Sheet& sheet, const Show& show) {
  std::string text;
  size_t count = 0;
  for (const Sheet::Case& one : sheet.cases) {
    if (Sheet::stands_out(one) && ++count <= kMostCasesShown) text += show(one);
  }
  return text + (count > kMostCasesShown
                     ? fmt::format("\nand {} more, which the JSON and HTML reports list\n", count - kMostCasesShown)
                     : "");
}

}  // namespace

std::string to_junit(const Sheet& sheet) {
  std::string cases;
  for (const Sheet::Case& one : sheet.cases) {
    const std::string message = escape_markup(printable(one.message));
    const std::string body = escape_markup(body_of(one, Style()));
    cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)",
                         escape_markup(printable(one.group)), escape_markup(printable(one.name)), one.seconds);
    if (one.tone == Tone::Bad) cases += fmt::format(R"(<failure message="{}">{}</failure>)", message, body);
    if (one.tone == Tone::Neutral) cases += fmt::format(R"(<skipped message="{}"/>)", message);
    if (one.tone == Tone::Warning) cases += fmt::format("<system-out>{}</system-out>", body);
    cases += "</testcase>\n";
  }
  const auto count = [&](Tone tone) { return std::ranges::count(sheet.cases, tone, &Sheet::Case::tone); };
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" "
      "errors=\"0\" skipped=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
      escape_markup(printable(sheet.title)), sheet.cases.size(), count(Tone::Bad), count(Tone::Neutral), cases);
}

std::string to_markdown(const Sheet& sheet) {
  std::string text = fmt::format("## {} {}\n\n{}\n\n", verdict_word(sheet.code), markdown_code(sheet.title),
                                 markdown_code(sheet.verdict));
  for (const auto& [label, value] : sheet.facts) text += fmt::format("- {}: {}\n", label, markdown_code(value));
  for (const std::vector<Sheet::Cell>& row : sheet.table.size() > 1 ? sheet.table : decltype(sheet.table)()) {
    const bool heading = text.ends_with("`\n");
    text += heading ? "\n|" : "|";
    for (const Sheet::Cell& cell : row)
      text += fmt::format(" {0}{1}{0} |", cell.tone == Tone::Bad || cell.tone == Tone::Warning ? "**" : "",
                          markdown_cell(cell.text));
    text += '\n';
    for (size_t i = 0; heading && i <= row.size(); ++i) text += i < row.size() ? "|---" : "|\n";
  }
  // An indented block cannot be ended by anything in it.
  return text + cases_that_stand_out(sheet, [](const Sheet::Case& one) {
           return fmt::format("\n### {}\n\n{}\n\n{}", markdown_code(one.name), markdown_code(one.message),
                              indented(body_of(one, Style()), "    "));
         });
}

std::string to_terminal(const Sheet& sheet, const Style& style) {
  std::string text = "\n" + style.bold("=== " + printable(sheet.title) + " ===") + "\n";
  text += cases_that_stand_out(sheet, [&](const Sheet::Case& one) {
    return fmt::format("{} {}\n{}\n", painted({.text = one.name, .tone = one.tone}, style), printable(one.message),
                       indented(body_of(one, style), "  "));
  });
  std::vector<std::vector<std::string>> rows;
  for (const std::vector<Sheet::Cell>& row : sheet.table) {
    std::ranges::transform(row, std::back_inserter(rows.emplace_back()),
                           [&](const Sheet::Cell& cell) { return painted(cell, style); });
  }
  text += (rows.size() > 1 ? table(rows) : "") + '\n';
  for (const auto& [label, value] : sheet.facts)
    text += fmt::format("{} {}\n", style.dim(fmt::format("{:<8}", to_lower(label))), printable(shorten(value, 400)));
  return text +
         fmt::format("{} {}\n", style.dim("verdict "), verdict_line(sheet.code, printable(sheet.verdict), style));
}

}  // namespace mishap::report
