#pragma once

#include <memory>

#include "async/job.hpp"
#include "proxy/exchange.hpp"

namespace mishap::proxy {

/// Stands between an exchange and its client, and records what passes. When it goes, its record goes to the referee. If
/// traffic is captured it goes there too, and until then it is in its worker's list of exchanges in flight.
class Recorder final : public stream::ClientStream, public async::Link {
 public:
  /// The passage must outlive it.
  Recorder(Context& context, stream::ClientStream& client, const Passage& passage, faults::Peer& peer);
  ~Recorder() override;

  traffic::Record& record() { return record_; }
  /// Finds out who the client is, which has to be done before it can have gone.
  void identify_client();
  /// If the origin now breaks off, that is its answer to the client's leaving, and no failure of its own.
  void note_client_closed() { client_closed_ = true; }
  std::shared_ptr<const traffic::Record> copy_so_far() const;

  http::Request& request() override { return client_.request(); }
  stream::Source& request_body() override { return upload_; }
  void send_head(const http::Response& head) override;
  stream::Sink& response_body() override { return download_; }
  void end_after_response() override { client_.end_after_response(); }
  void abort(stream::Failure how) override;
  Task<std::optional<stream::Failure>> departure() override { return client_.departure(); }

 private:
  class Upload final : public stream::Source {
   public:
    Upload(stream::Source& source, traffic::Record& record, size_t cap) : source_(source), record_(record), cap_(cap) {}
    Task<stream::Piece> read() override;
    const stream::Tail& tail() const override { return source_.tail(); }

   private:
    stream::Source& source_;
    traffic::Record& record_;
    size_t cap_;
  };

  class Download final : public stream::Sink {
   public:
    Download(stream::Sink& sink, traffic::Record& record, size_t cap) : sink_(sink), record_(record), cap_(cap) {}
    void write(std::string_view data, uint64_t chunk_left) override;
    Task<bool> drained() override { return sink_.drained(); }
    void finish(const stream::Tail& tail) override;

   private:
    stream::Sink& sink_;
    traffic::Record& record_;
    size_t cap_;
  };

  stream::ClientStream& client_;
  Shared& shared_;
  const Passage& passage_;
  uint64_t key_;
  traffic::Record record_;
  Upload upload_;
  Download download_;
  bool client_closed_ = false;
};

}  // namespace mishap::proxy
