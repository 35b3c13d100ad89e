#include "proxy/routes.hpp"

#include <gmock/gmock.h>

namespace mishap::proxy {
namespace {

Routes routes_with(std::initializer_list<std::pair<const char*, const char*>> variables,
                   std::vector<ConnectTo> rules = {}) {
  Environment environment;
  for (const auto& [name, value] : variables) environment.set(name, value);
  return {std::move(rules), environment, {8899}};
}

http::Origin https(std::string host, uint16_t port = 443) {
  return {.tls = true, .host = std::move(host), .port = port};
}

TEST(Routes, NoProxyAndLoopbackAreDialledDirectly) {
  const Routes routes =
      routes_with({{"HTTPS_PROXY", "corp.test:3128"}, {"no_proxy", " .a.test, B.test:8443 10.0.0.0/9,fd00::1"}});
  for (const http::Origin& origin :
       {https("a.test"), https("x.a.test"), https("b.test", 8443), https("10.127.0.1"), https("fd00::1"),
        https("localhost"), https("127.9.9.9"), https("::1"), http::Origin{.host = "c.test", .port = 80}}) {
    EXPECT_FALSE(routes.to(origin)->parent) << origin.url();
  }
  for (const http::Origin& origin : {https("xa.test"), https("b.test"), https("10.128.0.1")})
    EXPECT_TRUE(routes.to(origin)->parent) << origin.url();
}

TEST(Routes, AProxyThatIsMishapItselfIsIgnored) {
  EXPECT_FALSE(routes_with({{"https_proxy", "http://localhost:8899"}}).to(https("a.test"))->parent);
}

TEST(Routes, AProxyThatCannotBeFollowedIsNotBypassed) {
  EXPECT_THAT(routes_with({{"ALL_PROXY", "socks5://corp.test"}}).to(https("a.test")).error(),
              testing::HasSubstr("ALL_PROXY is not an http:// URL"));
}

TEST(Routes, TheFirstConnectToThatFitsApplies) {
  const Routes routes =
      routes_with({}, {ConnectTo::parse("A.test:443:[::1]:8443").value(), ConnectTo::parse(":443::9").value()});
  EXPECT_EQ(routes.to(https("a.test"))->target, https("::1", 8443));
  EXPECT_EQ(routes.to(https("b.test"))->target, https("b.test", 9));
  EXPECT_EQ(routes.to(https("a.test", 1))->target, https("a.test", 1));
}

}  // namespace
}  // namespace mishap::proxy
