#include "net/connection.hpp"

#include <gmock/gmock.h>
#include <poll.h>

#include "async/task_group.hpp"
#include "net/socket.hpp"

namespace mishap::net {
namespace {

/// A connection, and the bare socket at its other end.
class ConnectionTest : public testing::Test {
 protected:
  void run(Task<> test) {
    async::TaskGroup group;
    group.spawn(connect_then(std::move(test)));
    loop_.run();
  }

  async::Loop loop_;
  std::unique_ptr<Connection> connection_;
  Descriptor peer_;

 private:
  Task<> connect_then(Task<> test) {
    const Address any = Address::loopback(AF_INET, 0);
    const Descriptor listener = listen_on(any).value();
    // The first address refuses, so this also shows that the next is tried.
    const std::vector addresses{any.with_port(1), Address::local_of(listener.get()).value_or(any)};
    connection_ = std::make_unique<Connection>((co_await connect_to(addresses)).value(), /*stall_limit=*/50ms);
    pollfd waiting{.fd = listener.get(), .events = POLLIN};
    ::poll(&waiting, 1, -1);
    peer_ = accept_from(listener.get());
    co_await test;
    loop_.stop();
  }
};

Task<> flood(Connection& connection) {
  const std::string piece(kMiB, 'x');
  do {
    connection.write(piece);
    EXPECT_LE(connection.unsent(), 2 * kMiB);
  } while (co_await connection.drained());
}

TEST_F(ConnectionTest, APeerThatNeverReadsIsCutOff) {
  const auto test = [this]() -> Task<> { co_await flood(*connection_); };
  run(test());
  EXPECT_EQ(connection_->end(), Connection::End::Reset);
}

TEST_F(ConnectionTest, KnowsWhenThePeerClosedBeforeARequestArrived) {
  const auto test = [this]() -> Task<> {
    peer_ = {};
    connection_->write(std::string(20 * kKiB, 'x'));
    co_await connection_->ended();
  };
  run(test());
  EXPECT_TRUE(connection_->closed_before(0));
}

TEST_F(ConnectionTest, ACloseAfterTheRequestProvesNothing) {
  const auto test = [this]() -> Task<> {
    connection_->write("x");
    co_await async::sleep(0s);
    char byte = 0;
    while (::read(peer_.get(), &byte, 1) != 1) co_await async::sleep(0s);
    peer_ = {};
    co_await connection_->ended();
  };
  run(test());
  EXPECT_EQ(connection_->end(), Connection::End::Orderly);
  EXPECT_FALSE(connection_->closed_before(0));
}

}  // namespace
}  // namespace mishap::net
