#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "http/coding.hpp"
#include "http/events.hpp"
#include "http/graphql.hpp"

namespace mishap::http {
namespace {

using namespace std::string_view_literals;

TEST(Headers, EditsKeepOrderAndCase) {
  Headers headers;
  for (const char* name : {"A", "x-Dup", "B", "X-DUP", "C"}) headers.add(name, "1, Two");
  headers.set("x-dup", "new");
  headers.erase("b");
  EXPECT_EQ(headers.lines(), "A: 1, Two\r\nx-Dup: new\r\nC: 1, Two\r\n");
  EXPECT_TRUE(headers.has_token("c", "two"));
  EXPECT_FALSE(headers.has("B"));
}

TEST(GraphQl, FindsTheOperationInADocument) {
  EXPECT_EQ(operation_in_document("mutation Make($a: In = {b: 1}) { x }"), "Make");
  EXPECT_EQ(operation_in_document("# query No\nfragment query on T { query(a: \"} query No\") }\nquery Yes{x}"), "Yes");
  EXPECT_EQ(operation_in_document(R"("""query No""" subscription Yes @live { x })"), "Yes");
  for (const char* anonymous :
       {"{ query Field }", "query ($a: Int) { x }", "query @live { x }", "a query for shoes", "\""}) {
    EXPECT_EQ(operation_in_document(anonymous), "") << anonymous;
  }
}

/// Checks that the stream's events end where `events` do, wherever it is split.
void expect_events(const Response& response, const std::vector<std::string_view>& events) {
  std::string stream;
  std::vector<size_t> expected;
  expected.reserve(events.size());
  for (const std::string_view event : events) expected.push_back(stream.append(event).size());
  for (size_t split = 0; split <= stream.size(); ++split) {
    const auto scanner = EventScanner::for_response(response);
    std::vector<size_t> ends;
    for (auto [at, end] : {std::pair<size_t, size_t>{0, split}, {split, stream.size()}}) {
      while (const auto used = scanner->next_end(std::string_view(stream).substr(at, end - at)))
        ends.push_back(at += *used);
    }
    EXPECT_EQ(ends, expected) << "split at " << split;
  }
}

Response of_type(std::string_view type) { return WholeResponse::make(200, type, "").head; }

TEST(Events, ServerSent) {
  const Response response = of_type("Text/Event-Stream; charset=utf-8");
  expect_events(response, {"\xef\xbb\xbf"
                           "data: a\n\n",
                           ": ping\n\nid: 1\n\ndatabase: 1\n\nevent: b\ndata\ndata: c\n\n"});
  expect_events(response, {"data: a\r\n\r\n", "\r\ndata: b\r\n\r\n"});
  expect_events(response, {"data: a\r\r", "data: b\r\r"});
}

TEST(Events, LinesAndFrames) {
  expect_events(of_type("application/x-ndjson"), {"{}\n", "\r\n{}\r\n"});
  expect_events(of_type("application/grpc+proto"), {"\0\0\0\0\0"sv, "\1\0\0\0\2ab"sv});
  Response upgrade = Response::with_status(101);
  upgrade.headers.add("Upgrade", "WebSocket");
  expect_events(upgrade, {"\x81\0"sv, "\x01\x01x\x89\0\x80\x7e\0\2yz"sv});
  EXPECT_EQ(EventScanner::for_response(of_type("text/plain")), nullptr);
}

ContentCoding coding_named(std::string_view name) {
  Headers headers;
  headers.add("Content-Encoding", name);
  return ContentCoding::of(headers).value();
}

RC_GTEST_PROP(ContentCoding, EachEncodedPieceDecodesAtOnce, (const std::vector<std::string>& pieces)) {
  ContentCoding coding = coding_named(*rc::gen::element<std::string>("gzip", "deflate", "br", "zstd", "GZIP, zstd"));
  for (const std::string& piece : pieces) RC_ASSERT(coding.decode(coding.encode(piece, false), kMiB).value() == piece);
}

TEST(ContentCoding, StopsAtTheLimit) {
  for (const char* name : {"gzip", "br", "zstd"}) {
    const std::string bomb = coding_named(name).encode(std::string(4 * kMiB, 'x'), true);
    EXPECT_EQ(coding_named(name).decode(bomb, 4 * kMiB).value().size(), 4 * kMiB);
    EXPECT_EQ(coding_named(name).decode(bomb, kMiB).error(), "it decodes to more than 1 MiB");
  }
}

}  // namespace
}  // namespace mishap::http
