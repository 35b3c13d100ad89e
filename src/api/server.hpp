#pragma once

#include <string>

#include "control/service.hpp"

namespace mishap::api {

/// Serves the API of a service that has started, behind `token`.
void start(control::Service& service, std::string token);

}  // namespace mishap::api
