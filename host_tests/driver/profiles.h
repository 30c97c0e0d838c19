// The machines that the stand-in driver can be.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

struct Profile {
  std::string_view key;
  const char* name;  // null if there is no GPU
  int driver_version, compute_capability, multiprocessors, gigabytes;
  int f64_ratio = 32;
  bool tcc = false;  // and refuses to pin memory
};

inline constexpr std::array profiles{
    Profile{"h200", "Stand-in H200", 13000, 90, 132, 141, 2},
    Profile{"old-driver", "Stand-in H100", 11040, 90, 132, 80, 2},
    Profile{"gpu-off", nullptr, 13000, 0, 0, 0},
    Profile{"gtx-680", "Stand-in GTX 680", 13000, 30, 8, 2},
    Profile{"gtx-750", "Stand-in GTX 750", 12020, 50, 4, 1},
    Profile{"gtx-980", "Stand-in GTX 980", 12020, 52, 16, 4},
    Profile{"gtx-1050", "Stand-in GTX 1050", 13000, 61, 5, 2},
    Profile{"gtx-1650", "Stand-in GTX 1650", 13000, 75, 14, 4},
    Profile{"t4", "Stand-in T4", 13000, 75, 40, 16, 32, true},
    Profile{"rtx-3060", "Stand-in RTX 3060", 13000, 86, 28, 12, 64},
    Profile{"tiny", "Stand-in with 2 multiprocessors", 13000, 90, 2, 2, 64},
    Profile{"future", "Stand-in of the future", 15000, 150, 200, 64, 64},
};

// What a block may ask for.
constexpr int most_shared_bytes(const Profile& gpu) {
  if (gpu.compute_capability >= 90) return 227 << 10;
  if (gpu.compute_capability >= 86) return 99 << 10;
  return gpu.compute_capability >= 70 ? 64 << 10 : 48 << 10;
}

// Of one multiprocessor.
constexpr int resident_threads(const Profile& gpu) {
  if (gpu.compute_capability == 75) return 1024;
  return gpu.compute_capability == 86 ? 1536 : 2048;
}
