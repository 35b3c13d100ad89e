#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>

#include "base/buffer.hpp"
#include "base/glob.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace mishap {
namespace {

using testing::HasSubstr;

bool matches_by_definition(std::string_view pattern, std::string_view text) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '*' && matches_by_definition(pattern.substr(1), text)) return true;
  if (text.empty()) return false;
  if (pattern[0] == '*') return matches_by_definition(pattern, text.substr(1));
  return (pattern[0] == '?' || pattern[0] == text[0]) && matches_by_definition(pattern.substr(1), text.substr(1));
}

rc::Gen<std::string> short_text(const std::string& alphabet) {
  return rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::elementOf(alphabet)));
}

RC_GTEST_PROP(Glob, AgreesWithItsDefinition, ()) {
  const std::string pattern = *short_text("ab*?");
  const std::string text = *short_text("ab*");
  RC_ASSERT(Glob(pattern).matches(text) == matches_by_definition(pattern, text));
}

RC_GTEST_PROP(Buffer, IsAQueue, ()) {
  Buffer buffer;
  std::string model;
  for (char fill = 'a'; fill < 'k'; ++fill) {
    const std::string piece(*rc::gen::element<size_t>(0, 1, 3000, 5000, 200'000), fill);
    buffer.append(piece);
    model += piece;
    const size_t count = model.size() * *rc::gen::element<size_t>(0, 1, 3, 4) / 4;
    buffer.consume(count);
    model.erase(0, count);
    buffer.release();
    RC_ASSERT(buffer.view() == model);
  }
}

TEST(Units, AreRead) {
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("1m 30S"), 90s);
  EXPECT_EQ(parse_size("1.5 KiB"), 1536U);
  EXPECT_EQ(parse_rate("2kB/s"), 2000U);
  EXPECT_EQ(parse_fraction("20%"), 0.2);
}

TEST(Units, ABareNumberListsThem) {
  EXPECT_THAT(parse_duration("3").error(), HasSubstr("us, ms, s, m, h"));
  EXPECT_THAT(parse_size("4096").error(), HasSubstr("B, kB, KiB"));
  EXPECT_THAT(parse_rate("2KiB").error(), HasSubstr("KiB/s"));
}

TEST(Units, NonsenseIsRefused) {
  for (const char* text : {"", "-1s", "1..s", "1e9s", "99999999999h", "5s..1s", "1,5s"})
    EXPECT_FALSE(parse_duration_range(text)) << text;
  for (const char* text : {"", "nan", "20", "-0.1", "101%"}) EXPECT_FALSE(parse_fraction(text)) << text;
}

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("é\x1b[2J\xc2\x9b\xff\n"), R"(é\x1b[2J\xc2\x9b\xff\x0a)");
  EXPECT_EQ(shell_join(std::array<std::string, 4>{"a/b", "it's *", "", "a\n'"}), R"(a/b 'it'\''s *' '' $'a\n\'')");
}

TEST(Json, KeepsOrderAndLimitsNesting) {
  EXPECT_EQ(dump_json(parse_json(R"({"b":[1,{"z":null}],"a":"x"})").value_or(0)), R"({"b":[1,{"z":null}],"a":"x"})");
  EXPECT_TRUE(parse_json(std::string(256, '[') + std::string(256, ']')));
  EXPECT_FALSE(parse_json(std::string(257, '[') + std::string(257, ']')));
  EXPECT_FALSE(parse_json("{} trailing"));
}

}  // namespace
}  // namespace mishap
