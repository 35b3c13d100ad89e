#pragma once

#include <memory>

#include "async/job.hpp"
#include "stream/stream.hpp"
#include "traffic/capture.hpp"

namespace mishap::proxy {

/// Stands between an exchange and its client, and records what passes. While it lives it is in its worker's list of
/// exchanges in flight; when it goes, its record goes to the capture.
class Recorder final : public stream::ClientStream, public async::Link {
 public:
  Recorder(stream::ClientStream& client, traffic::Capture& capture, async::Link& in_flight);
  ~Recorder() override;

  traffic::Record& record() { return *record_; }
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
    Upload(stream::Source& source, traffic::Record& record) : source_(source), record_(record) {}
    Task<stream::Piece> read() override;
    const stream::Tail& tail() const override { return source_.tail(); }

   private:
    stream::Source& source_;
    traffic::Record& record_;
  };

  class Download final : public stream::Sink {
   public:
    Download(stream::Sink& sink, traffic::Record& record) : sink_(sink), record_(record) {}
    void write(std::string_view data, uint64_t chunk_left) override;
    Task<bool> drained() override { return sink_.drained(); }
    void finish(const stream::Tail& tail) override;

   private:
    stream::Sink& sink_;
    traffic::Record& record_;
  };

  stream::ClientStream& client_;
  traffic::Capture& capture_;
  Clock::time_point start_ = Clock::now();
  std::shared_ptr<traffic::Record> record_ = std::allocate_shared<traffic::Record>(PoolAllocator<traffic::Record>());
  Upload upload_;
  Download download_;
};

}  // namespace mishap::proxy
