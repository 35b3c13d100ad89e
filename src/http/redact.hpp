#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mishap::http {

constexpr std::string_view kRedacted = "REDACTED";

/// Whether a header, parameter, field or flag with this name carries a credential.
bool is_secret_name(std::string_view name);

/// Hides the credentials in a URL, a header line, a form, JSON or a shell command.
std::string redact(std::string_view text);

/// The value of a header or a parameter.
std::string redact_value(std::string_view name, std::string_view value);

/// Also hides an argument that follows a flag such as --password.
std::vector<std::string> redact_command(std::span<const std::string> words);

}  // namespace mishap::http
