#include <yaml-cpp/emitter.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/node.hpp"

namespace mishap::config {
namespace {

bool is_small_and_flat(const Node& node) {
  const auto is_short = [](const Node& value) { return value.is(Node::Kind::Scalar) && value.text().size() <= 40; };
  if (node.is(Node::Kind::List)) return node.items().size() <= 4 && std::ranges::all_of(node.items(), is_short);
  return node.members().size() <= 3 && std::ranges::all_of(node.members(), is_short, &Node::Member::value);
}

void emit(const Node& node, YAML::Emitter& out, bool root) {
  if (node.is(Node::Kind::Null)) {
    out << YAML::Null;
  } else if (node.is(Node::Kind::Scalar)) {
    // Left unquoted, text could come back as a number, a boolean or a merge.
    const std::string& text = node.text();
    const bool plain_word = !text.empty() && std::ranges::all_of(text, [](char c) {
      return is_letter(c) || is_digit(c) || std::string_view(" _-./%+").contains(c);
    });
    if (!plain_word || (node.quoted() && parse_json(to_lower(text)))) out << YAML::DoubleQuoted;
    out << text;
  } else {
    if (!root && is_small_and_flat(node)) out << YAML::Flow;
    if (node.is(Node::Kind::List)) {
      out << YAML::BeginSeq;
      for (const Node& item : node.items()) emit(item, out, false);
      out << YAML::EndSeq;
      return;
    }
    out << YAML::BeginMap;
    for (const auto& [key, value] : node.members()) {
      emit(key, out, false);
      emit(value, out, false);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

std::string Node::to_yaml() const {
  YAML::Emitter out;
  emit(*this, out, /*root=*/true);
  return std::string(out.c_str()) + "\n";
}

}  // namespace mishap::config
