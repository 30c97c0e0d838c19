#include "images.h"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "machine.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace {

template <class T>
T field(const char* image, std::uint64_t offset) {
  T value;
  std::memcpy(&value, image + offset, sizeof value);
  return value;
}

// CUDA 12.2 takes PTX 8.2, and 13.0 takes 9.0.
bool takes_ptx(int major, int minor) {
  const int driver = machine().profile->driver_version;
  return std::pair(major, minor) <= std::pair(driver / 1000 - 4, driver % 1000 / 10);
}

// One of a fatbin's images.
struct Entry {
  const char* header;

  bool is_ptx() const { return field<std::uint16_t>(header, 0) == 1; }
  const char* payload() const { return header + field<std::uint32_t>(header, 4); }
  std::uint64_t size() const { return field<std::uint64_t>(header, 8); }
  std::uint32_t packed_size() const { return field<std::uint32_t>(header, 16); }
  int minor_version() const { return field<std::uint16_t>(header, 24); }
  int major_version() const { return field<std::uint16_t>(header, 26); }
  int target() const { return field<std::int32_t>(header, 28); }
  bool is_lz4() const { return (field<std::uint64_t>(header, 40) & 0x2000) != 0; }
  bool is_zstd() const { return (field<std::uint64_t>(header, 40) & 0x8000) != 0; }
  std::uint64_t unpacked_size() const { return field<std::uint64_t>(header, 56); }
};

std::vector<Entry> entries_of(const char* image) {
  std::vector<Entry> entries;
  const char* start = image + field<std::uint16_t>(image, 6);
  for (Entry entry{start}; entry.header < start + field<std::uint64_t>(image, 8);
       entry = {entry.payload() + entry.size()})
    entries.push_back(entry);
  return entries;
}

// A cubin runs on its own generation; PTX runs on any later one, if the driver knows its version.
CUresult check_fatbin(const char* image) {
  const int gpu = machine().profile->compute_capability;
  CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  for (const Entry& entry : entries_of(image)) {
    if (entry.target() > gpu) continue;
    if (entry.is_ptx() ? takes_ptx(entry.major_version(), entry.minor_version()) : entry.target() / 10 == gpu / 10)
      return CUDA_SUCCESS;
    if (entry.is_ptx()) result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  }
  return result;
}

void record(std::string_view text, const char* extension) {
  if (const char* folder = std::getenv("GRAFT_STAND_IN_PTX"))
    std::ofstream(std::string(folder) + "/" + std::to_string(std::hash<std::string_view>()(text)) + extension) << text;
}

CUresult check_ptx(const char* text) {
  const char* version = std::strstr(text, ".version ");
  const char* target = std::strstr(text, ".target sm_");
  if (!version || !target) return CUDA_ERROR_INVALID_IMAGE;
  if (!takes_ptx(version[9] - '0', version[11] - '0')) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (std::stoi(std::string(target + 11, 3)) > machine().profile->compute_capability) return CUDA_ERROR_INVALID_PTX;
  record(text, ".ptx");
  return CUDA_SUCCESS;
}

// Debian and Ubuntu always have the two libraries, since apt needs them.
template <class Function>
Function* system_function([[maybe_unused]] const char* library, [[maybe_unused]] const char* name) {
#ifdef _WIN32
  return nullptr;
#else
  void* opened = dlopen(library, RTLD_NOW);
  return opened ? reinterpret_cast<Function*>(dlsym(opened, name)) : nullptr;
#endif
}

std::string unpacked(const Entry& entry) {
  if (!entry.is_zstd() && !entry.is_lz4()) return entry.payload();
  static const auto zstd =
      system_function<size_t(void*, size_t, const void*, size_t)>("libzstd.so.1", "ZSTD_decompress");
  static const auto lz4 = system_function<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe");
  std::string text(entry.unpacked_size(), '\0');
  if (entry.is_zstd() && zstd) zstd(text.data(), text.size(), entry.payload(), entry.packed_size());
  if (entry.is_lz4() && lz4) lz4(entry.payload(), text.data(), entry.packed_size(), text.size());
  return text.substr(0, text.find('\0'));
}

}  // namespace

bool is_fatbin(const char* image) { return field<std::uint32_t>(image, 0) == 0xBA55ED50; }

CUresult check_image(const char* image) { return is_fatbin(image) ? check_fatbin(image) : check_ptx(image); }

std::string ptx_of_fatbin(const char* image) {
  for (const Entry& entry : entries_of(image)) {
    if (!entry.is_ptx()) continue;
    std::string text = unpacked(entry);
    record(text, ".from-fatbin");
    return text;
  }
  return {};
}
