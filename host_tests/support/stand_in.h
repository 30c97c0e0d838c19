#pragma once

#include "driver/stand_in.h"
#include "support/library.h"
#include "support/rig.h"

#ifdef _WIN32
inline constexpr char driver_file[] = "nvcuda.dll";
#else
inline constexpr char driver_file[] = "libcuda.so.1";
#endif

// The controls of the stand-in driver, which must be installed in place of the real one.
inline StandInControl& running_stand_in() {
  void* driver = open_module(driver_file);
  REQUIRE(driver);
  const auto control = reinterpret_cast<GetStandInControl>(graft_loader_find(driver, "stand_in_control"));
  REQUIRE(control);
  control()->skips_kernels = 0;
  return *control();
}

// The same, but from now on it only counts launches, so work may be of any size and its results mean nothing.
inline StandInControl& stand_in() {
  StandInControl& driver = running_stand_in();
  driver.skips_kernels = 1;
  return driver;
}

// Shuts the library down, and checks that it used the driver properly and gave everything back.
inline void check_clean_shutdown(const StandInControl& driver) {
  OK(graft_shutdown());
  INFO(driver.last_breach);
  REQUIRE(driver.breaches == 0);
  REQUIRE(driver.live_objects == 0);
  REQUIRE(driver.contexts_pushed == 0);
}
