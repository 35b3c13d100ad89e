#pragma once

#include <filesystem>

#include "base/json.hpp"
#include "traffic/capture.hpp"
#include "traffic/event.hpp"

/// Records and events as JSON, with bodies decoded and credentials redacted.
namespace mishap::traffic {

/// One line of a list.
Json summarize(const Record& record);
/// With heads and bodies.
Json detail(const Record& record);
/// Credentials may be kept only in what never leaves mishap's memory.
enum class Credentials : bool { Redacted, Kept };
Json to_har(const Records& records, Credentials credentials = Credentials::Redacted);
/// Throws SetupError.
void write_har(const std::filesystem::path& path, const Records& records);

Json to_json(const Event& event);

}  // namespace mishap::traffic
