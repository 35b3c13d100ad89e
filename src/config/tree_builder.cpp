#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "config/node.hpp"

namespace mishap::config {

/// Makes Nodes from yaml-cpp's events. Its own tree lets duplicate keys through, ignores merge keys and has no limits.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view file_name) : file_name_(std::make_shared<const std::string>(file_name)) {}

  Node make(Node::Kind kind, const YAML::Mark& mark) const {
    return Node(
        std::make_shared<Node::Data>(Node::Data{.kind = kind,
                                                .line = mark.line,
                                                .column = mark.column,
                                                .depth = kind == Node::Kind::List || kind == Node::Kind::Map ? 1 : 0,
                                                .file_name = file_name_}));
  }
  Node root() const {
    if (!root_) make(Node::Kind::Null, {}).fail("the file is empty");
    return *root_;
  }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The parser places a missing value at whatever follows it, often on a later line.
    const bool after_key = !open_.empty() && open_.back().node.is(Node::Kind::Map) && !children().empty();
    const Node node = make(Node::Kind::Null, mark);
    if (after_key) {
      node.data_->line = children().back().data_->line;
      node.data_->column = children().back().data_->column;
    }
    add(node, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) make(Node::Kind::Null, mark).fail("an alias cannot refer to what holds it");
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Node node = make(Node::Kind::Scalar, mark);
    node.data_->text = value;
    node.data_->quoted = tag != "?";
    node.data_->weight += value.size();
    add(node, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({.node = make(Node::Kind::List, mark), .anchor = anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({.node = make(Node::Kind::Map, mark), .anchor = anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    pair_up(*open_.back().node.data_);
    close();
  }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
  };

  std::vector<Node>& children() { return open_.back().node.data_->items; }

  void close() {
    const Open closed = std::move(open_.back());
    open_.pop_back();
    add(closed.node, closed.anchor);
  }

  void add(const Node& node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, node);
    if (open_.empty()) {
      if (node.is(Node::Kind::Null)) return;
      if (root_) node.fail("a file holds one document, and this is a second");
      root_ = node;
      return;
    }
    const Node& parent = open_.back().node;
    parent.data_->weight += node.data_->weight;
    parent.data_->depth = std::max(parent.data_->depth, node.data_->depth + 1);
    if (parent.data_->weight > kMaxFileSize) {
      parent.fail(
          fmt::format("with its aliases expanded, the file is larger than the limit of {}", format_size(kMaxFileSize)));
    }
    if (parent.data_->depth > kMaxNesting) parent.fail(too_deep());
    children().push_back(node);
  }

  /// Turns a map's alternating keys and values into members. Its own keys win over merged ones.
  static void pair_up(Node::Data& map) {
    const std::vector<Node> flat = std::exchange(map.items, {});
    std::set<std::string_view> keys;
    std::vector<Node> merged;
    for (size_t i = 0; i + 1 < flat.size(); i += 2) {
      const Node& key = flat[i];
      if (!keys.insert(key.text()).second) key.fail(fmt::format("duplicate key '{}'", shorten(key.text(), 80)));
      if (key.text() == "<<" && !key.data_->quoted) {
        std::ranges::copy(flat[i + 1].items(), std::back_inserter(merged));
      } else {
        for (const Node& item : flat[i + 1].items()) item.data_->field = key.text();
        flat[i + 1].data_->field = key.text();
        map.members.push_back({.key = key, .value = flat[i + 1]});
      }
    }
    for (const Node& source : merged) {
      for (const Node::Member& member : source.members()) {
        if (keys.insert(member.key.text()).second) map.members.push_back(member);
      }
    }
  }

 public:
  static std::string too_deep() { return fmt::format("this nests deeper than the limit of {}", kMaxNesting); }

 private:
  std::shared_ptr<const std::string> file_name_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::optional<Node> root_;
};

namespace {

/// JSON writes characters beyond U+FFFF as two escapes, which YAML refuses. This spells each pair as YAML's one
/// escape, and leaves every line where it was.
std::string join_surrogate_pairs(std::string_view text) {
  const auto escape_at = [&](size_t at) {
    uint32_t unit = 0;
    if (at + 6 <= text.size() && text.substr(at, 2) == "\\u")
      std::from_chars(&text[at + 2], &text[at + 2] + 4, unit, 16);
    return unit;
  };
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const uint32_t high = escape_at(at);
    if ((high & 0xfc00) == 0xd800) {
      out += fmt::format("\\U{:08x}", 0x10000 + ((high & 0x3ff) << 10) + (escape_at(at + 6) & 0x3ff));
      at += 12;
    } else {
      const size_t length = text[at] == '\\' ? 2 : 1;
      out += text.substr(at, length);
      at += length;
    }
  }
  return out;
}

}  // namespace

Node Node::parse(std::string_view text, std::string_view file_name) {
  TreeBuilder builder(file_name);
  const bool json_with_escapes = text.contains("\\u") && Json::accept(text);
  std::string source = json_with_escapes ? join_surrogate_pairs(text) : std::string(text);
  if (!source.contains('\n'))
    std::ranges::replace(source, '\r', '\n');  // YAML allows lines that end in CR; yaml-cpp does not.
  std::istringstream stream(source);
  try {
    YAML::Parser parser(stream);
    // One document and perhaps an empty one after it. The parser finds endless empty documents in some bad input.
    for (int documents = 0; documents < 3 && parser.HandleNextDocument(builder);) ++documents;
    if (parser) builder.root().fail("there is stray text after this document");
  } catch (const YAML::DeepRecursion& error) {
    builder.make(Kind::Null, error.mark).fail(TreeBuilder::too_deep());
  } catch (const YAML::Exception& error) {
    const bool star = error.msg.contains("anchor") || error.msg.contains("alias");
    const bool json = trim(text).starts_with('{');
    const std::string_view hint = star                             ? " (put a pattern that starts with * in quotes)"
                                  : !json && text.contains("\n\t") ? " (indent with spaces, not tabs)"
                                                                   : "";
    builder.make(Kind::Null, error.mark)
        .fail(fmt::format("not valid {}: {}{}", json ? "JSON" : "YAML", error.msg, hint));
  }
  return builder.root();
}

}  // namespace mishap::config
