#include "http1/parser.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace mishap::http1 {
namespace {

constexpr std::string_view kHead =
    "POST /a?f[0]=1 HTTP/1.1\r\nHost: x\r\nEmpty:\r\nPadded: \t a b \r\nContent-Length: 5\r\n\r\n";

TEST(Parser, FindsAHeadThatArrivesByteByByte) {
  HeadScanner scanner;
  for (size_t size = 0; size < kHead.size(); ++size) {
    EXPECT_EQ(scanner.find_end(kHead.substr(0, size)), std::nullopt);
    EXPECT_NE(judge_start(kHead.substr(0, size)), Likeness::NotRequest);
  }
  EXPECT_EQ(scanner.find_end(std::string(kHead) + "\n\nabc"), kHead.size());
}

TEST(Parser, ReadsARequest) {
  http::Request request;
  ASSERT_TRUE(parse_request(kHead, request));
  EXPECT_EQ(std::tie(request.method, request.target, request.body_size), std::tuple("POST", "/a?f[0]=1", 5U));
  EXPECT_EQ(request.headers.find("empty"), "");
  EXPECT_EQ(request.headers.find("PADDED"), "a b");
}

RC_GTEST_PROP(Parser, WhatItAcceptsItForwardsUnchanged, ()) {
  std::string head(kHead);
  for (int edits = 0; edits < 2; ++edits)
    head[*rc::gen::inRange<size_t>(0, head.size())] = *rc::gen::elementOf(std::string("\r\n\t :,a\0", 8));
  head.resize(HeadScanner().find_end(head).value_or(0));
  http::Request request;
  if (head.empty() || !parse_request(head, request)) return;
  RC_ASSERT(request.method + " " + request.target + " HTTP/1.1\r\n" + std::string(request.headers.lines()) + "\r\n" ==
            head);
  RC_ASSERT(static_cast<size_t>(std::ranges::count(request.headers.lines(), '\n')) == request.headers.size());
}

TEST(ChunkedDecoder, GivesTheSameWhereverTheInputIsSplit) {
  const std::string wire = "3;ext=\"1\"\r\nabc\r\nA\r\n0123456789\r\n0\r\nX-Sum: 1\r\n\r\nNEXT";
  for (size_t stride = 1; stride <= wire.size(); ++stride) {
    ChunkedDecoder decoder;
    http::Headers trailers;
    std::string body;
    size_t used = 0;
    ChunkedDecoder::Step step;
    for (size_t arrived = 0; !step.done && !step.malformed; used += step.used) {
      if (step.data.empty()) arrived += stride;
      ASSERT_LT(arrived, 3 * wire.size());
      step = decoder.next(std::string_view(wire).substr(used, arrived - used), trailers);
      body += step.data;
    }
    EXPECT_EQ(std::tuple(body, trailers.lines(), wire.substr(used)),
              std::tuple("abc0123456789", "X-Sum: 1\r\n", "NEXT"))
        << stride;
  }
}

}  // namespace
}  // namespace mishap::http1
