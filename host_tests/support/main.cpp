#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#include <iostream>

#include "support/library.h"
#include "support/rig.h"

int main(int count, char** arguments) try {
  if (graft_load(library_path().c_str()) != GRAFT_OK) {
    std::cerr << last_error() << '\n';
    return 1;
  }
  return Catch::Session().run(count, arguments);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
