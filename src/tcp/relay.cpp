#include "tcp/relay.hpp"

namespace mishap::tcp {
namespace {

using End = net::Connection::End;

/// Passes on all that `from` sends, and how it ends. Returns only once the whole relay is over.
Task<> pass(net::Connection& from, net::Connection& to, int& open_directions) {
  for (;;) {
    const std::string_view data = from.input();
    from.consume(data.size());
    to.write(data);
    // Nothing more can reach `to`. If it is still sending, the other direction finishes that first.
    if (!co_await to.drained()) {
      if (open_directions == 2) co_await async::forever();
      co_return;
    }
    if (!from.input().empty()) continue;
    if (from.end() != End::NotYet) break;
    co_await from.more_input();
  }
  if (from.end() == End::Reset) co_return;
  to.end_output(from.end() == End::Ragged);
  if (--open_directions > 0 && !from.broken()) co_await async::forever();
}

}  // namespace

Task<> relay(net::Connection& client, net::Connection& origin) {
  int open_directions = 2;
  co_await async::until(pass(client, origin, open_directions), pass(origin, client, open_directions));
  const bool orderly = open_directions == 0;
  Task<> ending_origin = orderly ? origin.close() : origin.reset();
  ending_origin.start();
  co_await (orderly ? client.close() : client.reset());
  co_await ending_origin;
}

}  // namespace mishap::tcp
