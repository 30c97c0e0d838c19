// gauging [OVERLAY.bmp]: shows the station three parts, and compares what it measures with the truth.
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "station.h"

using namespace gauging;

namespace {

// The screen's rows need no padding.
void write_picture(const Array& screen, const std::string& path) {
  const std::vector<unsigned char> pixels = screen.to_vector<unsigned char>();
  constexpr std::int32_t width = columns / shrink, height = rows / shrink, start = 54;
  const std::int32_t header[13] = {start + 3 * width * height, 0, start, 40, width, -height, 1 | 24 << 16};
  std::ofstream file(path, std::ios::binary);
  file << "BM" << std::string(reinterpret_cast<const char*>(header), sizeof header)
       << std::string(pixels.begin(), pixels.end());
  if (!file.flush()) throw std::runtime_error(path + " cannot be written");
}

}  // namespace

int main(int count, char** arguments) {
  try {
    const graft::Context gpu;
    const Station station(gpu);
    const Part parts[] = {{1200.3, 2900.7, 37.2, 140.05, 90.1, 0},
                          {2400.6, 700.2, -112.5, 140, 90.6, 0},
                          {800.1, 1500.4, 161, 139.9, 90, 9}};
    double worst = 0;
    std::cout << "Device: " << graft::device_name(gpu.device()) << '\n' << std::fixed << std::setprecision(3);
    for (const Part& part : parts) {
      const Report seen = station.inspect(camera_frame(gpu, part));
      std::cout << (seen.passes != 0 ? "pass" : "FAIL") << " at (" << seen.pose.row << ", " << seen.pose.column << "), "
                << seen.pose.angle << " degrees: width " << seen.width << ", bore " << seen.bore << ", "
                << std::lround(seen.stains) << " stain(s)\n";
      for (const double error :
           {seen.width - part.width, seen.bore - part.bore, seen.pose.row - part.row, seen.pose.column - part.column}) {
        if (!(std::abs(error) <= worst)) worst = std::abs(error);
      }
    }
    if (count > 1) write_picture(station.screen(), arguments[1]);
    std::cout << "Places and sizes are " << (worst < 0.03 ? "within" : "NOT within") << " 0.03 pixel of the truth\n";
    return worst < 0.03 ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "gauging: " << error.what() << '\n';
    return 1;
  }
}
