#include "http/redact.hpp"

#include <utility>

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "http/url.hpp"

namespace mishap::http {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kJsonSpace = " \t\r\n";

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || std::string_view("_-.%[]").contains(c); }

/// Where a credential lies, counted from the end of the name that announces it.
struct Extent {
  size_t start = 0;
  size_t end = 0;
  /// It is a JSON value other than a string, and its replacement needs quotes to be one.
  bool bare_json = false;
};

Extent until_any(std::string_view text, size_t start, std::string_view stops) {
  start = std::min(start, text.size());
  size_t end = std::min(text.size(), text.find_first_of(stops, start));
  // An apostrophe inside a word ends nothing.
  while (end + 1 < text.size() && text[end] == '\'' && (is_letter(text[end + 1]) || is_digit(text[end + 1])))
    end = std::min(text.size(), text.find_first_of(stops, end + 1));
  const bool at_escaped_quote = end > start && text.substr(end - 1).starts_with("\\\"");
  return {.start = start, .end = end - (at_escaped_quote ? 1 : 0)};
}

/// A value that may be in quotes, which may themselves be escaped, as in JSON inside a shell string.
Extent value_at(std::string_view text, size_t start, std::string_view stops) {
  const std::string_view rest = text.substr(std::min(start, text.size()));
  for (const std::string_view quote : {"\\\"", "\"", "'"}) {
    if (!rest.starts_with(quote)) continue;
    size_t end = quote.size();
    while (end < rest.size() && !rest.substr(end).starts_with(quote)) end += rest[end] == '\\' ? 2 : 1;
    return {.start = start + quote.size(), .end = start + std::min(end, rest.size())};
  }
  return until_any(text, start, stops);
}

/// A JSON value of any kind. One that is cut short runs to the end of the text.
Extent json_value_at(std::string_view text, size_t start) {
  Extent value = value_at(text, start, ",}]\n");
  value.bare_json = value.start == start;
  if (!value.bare_json || start == text.size() || (text[start] != '{' && text[start] != '[')) return value;
  int depth = 0;
  for (value.end = start; value.end < text.size() && (depth > 0 || value.end == start); ++value.end) {
    const char c = text[value.end];
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (c == '"' && text[value.end - 1] != '\\') value.end = value_at(text, value.end, "").end;
  }
  value.end = std::min(value.end, text.size());
  return value;
}

/// curl's -u and its relatives take user:password.
bool takes_login(std::string_view flag) {
  return flag == "-u" || flag == "-U" || flag == "--user" || flag == "--proxy-user";
}

bool takes_secret(std::string_view flag) {
  return flag == "--oauth2-bearer" || (flag.starts_with("--") && is_secret_name(flag.substr(2)));
}

Extent password_in_login(std::string_view text, Extent login) {
  const size_t colon = text.substr(0, login.end).find(':', login.start);
  return colon == kNowhere ? Extent{} : Extent{.start = colon + 1, .end = login.end};
}

/// `rest` is the text that follows `name`.
Extent secret_after(std::string_view name, std::string_view rest) {
  if (rest.starts_with("://")) {
    const std::string_view authority = rest.substr(0, until_any(rest, 3, "/? \n").end);
    const size_t at = authority.rfind('@');
    if (at == kNowhere) return {};
    // A login with no password is a token.
    return authority.substr(3, at - 3).contains(':') ? password_in_login(rest, {.start = 3, .end = at})
                                                     : Extent{.start = 3, .end = at};
  }
  const bool assigned = rest.starts_with('=');
  const bool argument = rest.starts_with(' ') && !rest.starts_with(" -");
  if (takes_login(name) && (assigned || argument)) return password_in_login(rest, value_at(rest, 1, " \n"));
  if (takes_secret(name) && (assigned || argument)) return value_at(rest, 1, " \n");
  if (name == "Bearer" && argument) return until_any(rest, 1, " \"'\n");
  // A part of a multipart form: name="password", an empty line, the value.
  if (rest.starts_with("\"\r\n\r\n") && is_secret_name(name)) return until_any(rest, 5, "\r");
  if (rest.starts_with('>') && is_secret_name(name)) {
    const Extent element = until_any(rest, 1, "<\n");
    return rest.substr(element.end).starts_with("</") && !trim(rest.substr(1, element.end - 1)).empty() ? element
                                                                                                        : Extent{};
  }
  const size_t colon = rest.find_first_not_of("\\\"' ");
  const bool port = rest.size() > 1 && rest[0] == ':' && is_digit(rest[1]);
  const bool labelled = colon != kNowhere && rest[colon] == ':' && !port;
  if ((!assigned && !labelled) || !is_secret_name(name)) return {};
  if (assigned) return value_at(rest, 1, "& \"'\n");
  const size_t start = std::min(rest.size(), rest.find_first_not_of(colon > 0 ? kJsonSpace : " ", colon + 1));
  return colon > 0 ? json_value_at(rest, start) : value_at(rest, start, "\"'\r\n");
}

/// Some values cannot be credentials, and a recording that is to be replayed needs them.
bool is_harmless(std::string_view name, std::string_view value, bool bare_json) {
  constexpr size_t kShortestKey = 16;
  if (bare_json && contains(std::array{"true", "false", "null"}, trim(value))) return true;
  return iequals(name, "key") && (value.size() < kShortestKey || value.contains(kRedacted));
}

/// If there is a credential, moves `text` to `out` up to its end, and hides it.
bool hide(std::string_view name, Extent secret, std::string_view& text, std::string& out) {
  if (secret.start >= secret.end ||
      is_harmless(name, text.substr(secret.start, secret.end - secret.start), secret.bare_json))
    return false;
  const std::string_view quote = secret.bare_json ? "\"" : "";
  out.append(text.substr(0, secret.start)).append(quote).append(kRedacted).append(quote);
  text.remove_prefix(secret.end);
  return true;
}

/// Each string is redacted by itself, so that valid JSON stays valid.
void append_redacted_json(std::string_view json, std::string& out) {
  for (size_t open = json.find('"'); open != kNowhere; open = json.find('"')) {
    const std::string_view literal = json.substr(open, value_at(json, open, "").end + 1 - open);
    const std::string text(literal.contains('\\') ? JsonDocument(literal).root().text()
                                                  : literal.substr(1, literal.size() - 2));
    const std::string redacted = redact(text);
    out.append(json.substr(0, open)).append(redacted == text ? std::string(literal) : json_quote(redacted));
    json.remove_prefix(open + literal.size());
    const size_t colon = json.find_first_not_of(kJsonSpace);
    if (colon == kNowhere || json[colon] != ':' || !is_secret_name(text)) continue;
    const Extent value = json_value_at(json, json.find_first_not_of(kJsonSpace, colon + 1));
    const bool hidden = hide(text, value, json, out);
    // A string's closing quote would be taken for an opening one.
    if (hidden && !value.bare_json) out += std::exchange(json, json.substr(1)).front();
  }
  out += json;
}

/// The JSON that starts here: all of a text, or a line of it such as an event's data. `before` has been passed.
std::string_view json_at(std::string_view before, std::string_view text) {
  if (text[0] != '{' && text[0] != '[') return "";
  const auto is_json = [](std::string_view candidate) { return JsonDocument(candidate).root().exists(); };
  if (before.find_last_not_of(kJsonSpace) == kNowhere && is_json(text)) return text;
  for (const std::string_view lead : {"data: ", "data:"})
    before.remove_suffix(before.ends_with(lead) ? lead.size() : 0);
  if (!before.empty() && !before.ends_with('\n')) return "";
  const std::string_view line = text.substr(0, text.find('\n'));
  return is_json(line) ? line : "";
}

/// Clients whose flag for a password does not say so.
std::string_view password_flag_of(std::string_view program) {
  program.remove_prefix(program.rfind('/') + 1);
  if (program == "redis-cli" || program == "valkey-cli" || program == "redis-benchmark") return "-a";
  if (program.starts_with("mosquitto_") || program == "sqlcmd") return "-P";
  const bool mysql = program.starts_with("mysql") || program.starts_with("mariadb");
  return mysql || program.starts_with("mongo") || program == "cqlsh" || program == "sshpass" ? "-p" : "";
}

}  // namespace

bool is_secret_name(std::string_view name) {
  std::string letters = to_lower(percent_decode(name));
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  constexpr auto kWhole = std::to_array<std::string_view>({"key", "sig", "auth", "pass", "pwd", "jwt", "sessionid"});
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"authorization", "cookie", "password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey",
       "secretkey", "privatekey", "subscriptionkey", "signature", "credential", "credentials", "assertion"});
  constexpr auto kCursors =
      std::to_array<std::string_view>({"pagetoken", "nexttoken", "continuationtoken", "paginationtoken"});
  if (std::ranges::any_of(kCursors, [&](auto ending) { return letters.ends_with(ending); })) return false;
  return contains(kWhole, letters) ||
         std::ranges::any_of(kEndings, [&](auto ending) { return letters.ends_with(ending); });
}

std::string redact(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (const std::string_view json = json_at(out, text); !json.empty()) {
      append_redacted_json(json, out);
      text.remove_prefix(json.size());
      continue;
    }
    const std::string_view name(text.begin(),
                                std::max(text.begin() + 1, std::ranges::find_if_not(text, is_name_character)));
    out += name;
    text.remove_prefix(name.size());
    if (is_name_character(name[0])) hide(name, secret_after(name, text), text, out);
  }
  return out;
}

std::string redact_value(std::string_view name, std::string_view value) {
  // A cookie keeps its name and its attributes, so that a client can still take it.
  if (const size_t equals = value.find('='); iequals(name, "set-cookie") && equals < value.find(';'))
    return std::string(value.substr(0, equals + 1))
        .append(kRedacted)
        .append(value.substr(std::min(value.find(';'), value.size())));
  return is_secret_name(name) && !is_harmless(name, value, false) ? std::string(kRedacted) : redact(value);
}

std::vector<std::string> redact_command(std::span<const std::string> words) {
  std::vector<std::string> out;
  std::string_view flag;
  std::string_view password_flag;
  for (const std::string& word : words) {
    const size_t colon = word.find(':');
    const bool attached_login = takes_login(word.substr(0, 2)) && word.size() > 2;
    const bool curl_cookies = flag == "-b" && word.contains('=');
    const bool announced = takes_secret(flag) || (!flag.empty() && flag == password_flag);
    const std::string_view name = std::string_view(word).substr(0, word.find('='));
    if (curl_cookies || (announced && !word.starts_with('-'))) {
      out.emplace_back(kRedacted);
    } else if (!password_flag.empty() && word.starts_with(password_flag) && word != password_flag) {
      out.push_back(std::string(password_flag).append(kRedacted));
    } else if (name.size() + 1 < word.size() && std::ranges::all_of(name, is_name_character) && is_secret_name(name) &&
               !is_harmless(name, std::string_view(word).substr(name.size() + 1), false)) {
      out.push_back(std::string(name).append("=").append(kRedacted));
    } else if ((takes_login(flag) || attached_login) && colon != kNowhere && !word.contains("://")) {
      out.push_back(word.substr(0, colon + 1).append(kRedacted));
    } else {
      out.push_back(redact(word));
    }
    flag = word;
    if (password_flag.empty()) password_flag = password_flag_of(word);
  }
  return out;
}

}  // namespace mishap::http
