// coins PHOTOGRAPH.bmp MASK.bmp: evens out the lighting, and counts the coins.
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

#include "graft.hpp"

namespace {

// An 8-bit grey .bmp file. Its rows are padded and bottom-up, and Graft takes them so.
class GreyBitmap {
 public:
  explicit GreyBitmap(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    bytes_.assign(std::istreambuf_iterator<char>(file), {});
    if (bytes_.size() < 54 || bytes_[0] != 'B' || bytes_[28] != 8 || start() >= bytes_.size()) {
      throw std::runtime_error(path + " cannot be read as an 8-bit bitmap");
    }
  }

  graft::Array upload(const graft::Context& gpu) const {
    graft::Array image = gpu.create_array(graft::Type::u8, {field(22), field(18)});
    image.upload(&bytes_[start()], bytes_.size() - start(), strides());
    return image;
  }

  void write(const graft::Array& image, const std::string& path) {
    image.download(&bytes_[start()], bytes_.size() - start(), strides());
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes_ << std::flush)) throw std::runtime_error(path + " cannot be written");
  }

 private:
  graft_int64 field(std::size_t offset) const {
    std::int32_t value = 0;
    std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }
  std::size_t start() const { return static_cast<std::size_t>(field(10)); }
  std::vector<graft_int64> strides() const { return {-((field(18) + 3) / 4 * 4), 1}; }

  std::string bytes_;
};

void count_coins(const std::string& photograph, const std::string& picture) {
  const graft::Context gpu;
  GreyBitmap bitmap(photograph);

  const graft::Array raw = bitmap.upload(gpu);
  const graft::Array lighting = raw.open(101, 101);  // No coin is as wide as this window, so only the table is left.
  const graft::Array flat = gpu.evaluate("u8(raw - lighting)", {{"raw", raw}, {"lighting", lighting}});
  const graft::Array level = flat.otsu();
  const graft::Array mask = gpu.evaluate("u8(255 * (flat > level))", {{"flat", flat}, {"level", level}}).median(9, 9);
  graft_int64 count = 0;
  mask.label(count);
  const auto covered = gpu.evaluate("mean(mask > 0)", {{"mask", mask}}).scalar<double>();
  bitmap.write(mask, picture);

  std::cout << "Device: " << graft::device_name(gpu.device()) << '\n'
            << "Threshold " << level.scalar<int>() << ": " << count << " coins cover " << std::lround(100 * covered)
            << "% of the picture\n";
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("expected PHOTOGRAPH.bmp MASK.bmp");
    count_coins(arguments[1], arguments[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "coins: " << error.what() << '\n';
    return 1;
  }
}
