#pragma once

#include <string>

#include "control/service.hpp"

namespace mishap::api {

/// Starts the service, with its API behind `token`.
void start(control::Service& service, std::string token);

}  // namespace mishap::api
