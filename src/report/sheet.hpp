#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "verdict/run_result.hpp"

namespace mishap::report {

/// What a report shows, whatever its format, and whether it is of a run or of an exploration. Its text is raw: each
/// format escapes it. It points into the JSON report that it was made from.
struct Sheet {
  enum class Tone : uint8_t { Good, Warning, Bad, Neutral };

  /// One thing that was checked.
  struct Case {
    std::string group;
    std::string name;
    Tone tone = Tone::Good;
    std::string message;
    /// Lines for a fixed-width font: the command's output, how to repeat it.
    std::string detail;
    std::vector<const Json*> findings;
    std::vector<const Json*> timelines;
    double seconds = 0;
  };

  struct Cell {
    std::string text;
    Tone tone = Tone::Neutral;
  };

  explicit Sheet(const Json& report);

  std::string title;
  verdict::ExitCode code;
  std::string verdict;
  std::vector<std::pair<std::string, std::string>> facts;
  /// The experiments, or the matrix. The first row is the heading.
  std::vector<std::vector<Cell>> table;
  std::vector<Case> cases;
  std::vector<const Json*> timelines;

  Tone tone() const {
    return code == verdict::ExitCode::Passed         ? Tone::Good
           : code == verdict::ExitCode::NoFaultFired ? Tone::Warning
                                                     : Tone::Bad;
  }
  /// Whether a case needs the reader's attention.
  static bool stands_out(const Case& one) { return one.tone == Tone::Bad || one.tone == Tone::Warning; }

 private:
  void add_run(const Json& report);
  void add_exploration(const Json& report);
  void add_matrix(const Json& report);
};

}  // namespace mishap::report
