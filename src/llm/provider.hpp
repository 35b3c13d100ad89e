#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "faults/url_pattern.hpp"
#include "http/message.hpp"
#include "llm/call.hpp"

namespace mishap::llm {

/// One vendor's wire format: it reads a Call, and writes a Reply or an Error.
class Provider : Pinned {
 public:
  Provider(std::string_view name, std::initializer_list<std::string_view> hosts);
  virtual ~Provider() = default;

  std::string_view name() const { return name_; }
  const std::vector<faults::UrlPattern>& hosts() const { return hosts_; }
  virtual Api api_of(std::string_view path) const = 0;

  /// A body that is not JSON gives a call with the vendor's usual model and nothing else.
  Call read(std::string_view path, JsonView body, size_t body_size, uint64_t nonce) const;

  /// Streamed if the call asked for that.
  virtual http::WholeResponse answer(const Call& call, const Reply& reply) const;
  http::WholeResponse answer(const Call& call, std::span<const std::vector<float>> embeddings) const;
  http::WholeResponse answer(const Call& call, Error error) const;
  /// The event with which the vendor gives up on a stream, after `events_sent` others.
  virtual std::string error_event(const Call& call, uint64_t events_sent) const = 0;

  virtual size_t embedding_size(const Call& /*call*/) const { return 0; }

 protected:
  virtual void read_details(Call& call) const = 0;
  virtual std::string write_whole(const Call& call, const Reply& reply) const = 0;
  virtual std::string write_stream(const Call& call, const Reply& reply) const = 0;
  virtual std::string write_embeddings(const Call& /*call*/, std::span<const std::vector<float>> /*vectors*/) const {
    return "";
  }
  virtual http::WholeResponse write_error(const Call& call, Error error) const = 0;
  /// Adds the request's id, and the state of the rate limits.
  virtual void stamp(const Call& call, bool limited, http::Headers& headers) const = 0;
  virtual std::string_view stream_type() const { return "text/event-stream"; }

 private:
  std::string_view name_;
  std::vector<faults::UrlPattern> hosts_;
};

std::span<const Provider* const> providers();
/// Fails with the nearest name, and all of them.
Result<const Provider*> find_provider(std::string_view name);
/// The vendor at the request's host or its alias, or null.
const Provider* provider_at(const faults::Subject& subject);
/// For a host that may be a gateway: whose API the path is from. OpenAI's is the one that most others copy.
const Provider& provider_by_path(std::string_view path);

// Each is defined in its file under providers/.
const Provider& openai();
const Provider& anthropic();
const Provider& gemini();
const Provider& azure();
const Provider& bedrock();

}  // namespace mishap::llm
