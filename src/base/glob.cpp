#include "base/glob.hpp"

namespace mishap {

Glob::Glob(std::string pattern, Wildcards wildcards)
    : pattern_(std::move(pattern)),
      literal_prefix_(pattern_.find_first_of(wildcards == Wildcards::Star ? "*" : "*?")),
      everything_(pattern_ == "*"),
      question_mark_(wildcards == Wildcards::StarAndQuestionMark) {}

bool Glob::matches_wildcards(std::string_view text) const {
  // On a mismatch only the latest star needs to take more, so there is no recursion.
  size_t at = literal_prefix_;
  size_t position = literal_prefix_;
  size_t after_star = std::string::npos;
  size_t star_end = 0;
  while (position < text.size()) {
    const bool more = at < pattern_.size();
    if (more && pattern_[at] == '*') {
      after_star = ++at;
      star_end = position;
      if (at == pattern_.size()) return true;
    } else if (more && (pattern_[at] == text[position] || (question_mark_ && pattern_[at] == '?'))) {
      ++at;
      ++position;
    } else if (after_star != std::string::npos) {
      at = after_star;
      position = ++star_end;
    } else {
      return false;
    }
  }
  return pattern_.find_first_not_of('*', at) == std::string::npos;
}

}  // namespace mishap
