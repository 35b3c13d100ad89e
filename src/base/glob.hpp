#pragma once

#include <string>
#include <string_view>

namespace mishap {

/// A pattern over a whole string, in which `*` is any run of bytes. The default one matches everything.
class Glob {
 public:
  enum class Wildcards : bool { Star, StarAndQuestionMark };

  Glob() = default;
  explicit Glob(std::string pattern, Wildcards wildcards = Wildcards::StarAndQuestionMark);

  bool matches(std::string_view text) const {
    if (matches_everything()) return true;
    if (is_literal()) return text == pattern_;
    return text.starts_with(std::string_view(pattern_).substr(0, literal_prefix_)) && matches_wildcards(text);
  }
  bool matches_everything() const { return everything_; }
  bool is_literal() const { return literal_prefix_ == std::string::npos; }
  const std::string& pattern() const { return pattern_; }

 private:
  bool matches_wildcards(std::string_view text) const;

  std::string pattern_ = "*";
  size_t literal_prefix_ = 0;
  bool everything_ = true;
  bool question_mark_ = false;
};

}  // namespace mishap
