#pragma once

#include <utility>

#include "core/error.h"

namespace graft::formula {

// Where in a formula's text something stands. Both count from 1, columns in characters.
struct Place {
  int line = 1, column = 1;
};

// About text that is legal, but surely not what was meant.
struct Warning {
  Place place;
  std::string text;
};

// Runs `work`, and puts the place in front of any error from it.
template <class Work>
decltype(auto) at_place(Place place, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.status(), "line {}, column {}: {}", place.line, place.column, error.what());
  }
}

template <class... Arguments>
[[noreturn]] void fail_at(Place place, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  fail(Status::formula, "line {}, column {}: {}", place.line, place.column,
       format_text(pattern, fmt::make_format_args(arguments...)));
}

}  // namespace graft::formula
