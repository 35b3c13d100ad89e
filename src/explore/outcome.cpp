#include "explore/outcome.hpp"

#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "report/formats.hpp"

namespace mishap::explore {
namespace {

using verdict::ExitCode;

constexpr size_t kLargestReport = 256 * kMiB;

Json read_shard(const std::string& file) {
  const std::string text = from_flag("--merge", read_file(file, kLargestReport));
  std::optional<Json> shard = parse_json(text);
  if (!shard) throw UsageError(file + ": " + explain_json_error(text));
  try {
    if (shard->at("format") != 1) throw UsageError(file + ": its format is newer than this mishap's");
    std::ignore =
        std::tuple(shard->at("shard").get<size_t>(), shard->at("shards").get<size_t>(),
                   shard->at("runs").get<uint64_t>(), shard->at("interrupted").get<bool>(), shard->at("depth"));
    report::to_html(report::Sheet(*shard));  // It reads all the rest.
  } catch (const Json::exception&) {
    throw UsageError(file + " is not a JSON report of mishap explore");
  }
  return std::move(*shard);
}

}  // namespace

void pass_verdict(Json& report) {
  std::map<std::string, uint64_t> counts;
  uint64_t findings = 0;
  for (const Json& trial : report["trials"]) {
    ++counts[trial["outcome"]];
    findings += trial["findings"].size();
  }
  std::vector<std::string> parts;
  for (const char* outcome : {"failed", "hung", "survived", "gave up", "inconclusive", "not run"}) {
    if (counts[outcome] > 0) parts.push_back(fmt::format("{} {}", counts[outcome], outcome));
  }
  const bool failed = counts["failed"] + counts["hung"] > 0 || (report["strict"] == true && findings > 0);
  // A shard may have been dealt nothing.
  const bool tested = counts["survived"] + counts["gave up"] > 0 ||
                      (parts.empty() && report["shards"] != 1 && !report["explored"].empty());
  const bool interrupted = report["interrupted"];
  report["exit_code"] = static_cast<int>(failed        ? ExitCode::CommandFailed
                                         : interrupted ? ExitCode::CouldNotRun
                                         : tested      ? ExitCode::Passed
                                                       : ExitCode::NoFaultFired);
  report["verdict"] = report["explored"].empty() ? "the command made no HTTP request to explore"
                                                 : fmt::format("{}{} on {}{}{}{}", interrupted ? "interrupted; " : "",
                                                               counted(report["trials"].size(), "trial"),
                                                               counted(report["explored"].size(), "call"),
                                                               parts.empty() ? "" : ": ", fmt::join(parts, ", "),
                                                               findings > 0 ? "; " + counted(findings, "finding") : "");
}

Json merge_shards(const std::vector<std::string>& files, bool strict) {
  std::map<size_t, Json> shards;
  for (const std::string& file : files) {
    Json shard = read_shard(file);
    for (const char* key : {"target", "shards", "depth", "faults"}) {
      if (!shards.empty() && shards.begin()->second[key] != shard[key])
        throw UsageError(fmt::format("{} is from another exploration: its '{}' differs", file, key));
    }
    const size_t number = shard["shard"];
    if (!shards.emplace(number, std::move(shard)).second)
      throw UsageError(fmt::format("{}: shard {} is given twice", file, number));
  }
  Json merged = shards.begin()->second;
  for (size_t number = 1; number <= merged["shards"].get<size_t>(); ++number) {
    if (!shards.contains(number))
      throw UsageError(fmt::format("--merge: shard {} of {} is missing", number, merged["shards"].get<size_t>()));
    if (number == 1) continue;
    const Json& shard = shards[number];
    merged["runs"] = merged["runs"].get<uint64_t>() + shard["runs"].get<uint64_t>();
    merged["duration_ns"] = std::max(merged["duration_ns"], shard["duration_ns"]);
    for (const char* flag : {"interrupted", "strict"}) merged[flag] = merged[flag] == true || shard[flag] == true;
    for (const Json& trial : shard["trials"]) merged["trials"].push_back(trial);
    for (const char* list : {"explored", "notes"}) {
      std::ranges::copy_if(shard[list], std::back_inserter(merged[list]),
                           [&](const Json& item) { return !contains(merged[list], item); });
    }
  }
  merged["shard"] = merged["shards"] = 1;
  if (strict) merged["strict"] = true;
  pass_verdict(merged);
  return merged;
}

}  // namespace mishap::explore
