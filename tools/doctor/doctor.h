#pragma once

#include <functional>
#include <nlohmann/json.hpp>

using Report = nlohmann::ordered_json;

// Is given the report so far before each step, with that step as its "unfinished".
using Progress = std::function<void(const Report&)>;

// Loads the library beside the program and tests it on every device. If `full`, it also times every family, and holds
// each GPU's results against the CPU's.
Report examine(bool full, const Progress& progress);
