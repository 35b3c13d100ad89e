#pragma once

#include "faults/subject.hpp"
#include "traffic/record.hpp"

namespace mishap::traffic {

/// A captured request as a match would have seen it.
class RecordSubject final : faults::Peer, public faults::Subject {
 public:
  explicit RecordSubject(const Record& record) : Subject(record.request, record.origin, *this), app_(record.app) {
    if (record.request_body.is_whole()) std::ignore = set_body(record.request_body.bytes);
  }

 private:
  faults::AppNames app_names() override { return app_; }

  faults::AppNames app_;
};

}  // namespace mishap::traffic
