// A gauging station. It finds a bracket at any angle in a packed 12-bit frame, measures its width and its bore, looks
// for stains, and draws what it saw. The camera is simulated, so the truth is known.
#pragma once

#include <vector>

#include "graft.hpp"

namespace gauging {

using graft::Array;
using graft::Type;

constexpr graft_int64 rows = 3000, columns = 4096, shrink = 4;
constexpr double nominal_width = 140, nominal_bore = 90, tolerance = 0.25, caliper_width = 6;

struct Part {
  double row, column, angle, width, bore, stain;
};

// An L with a bore, on a patterned belt. `y` and `x` are counted from the part's centre.
const char* const scene = R"(
precision f32
let cosine = cos(radians(angle)); let sine = sin(radians(angle))
let y = cosine * (i - row) + sine * (j - column); let x = cosine * (j - column) - sine * (i - row)
let level = 800 + clutter * sign(sin(i / 31 + 3 * sin(j / 97)) * sin(j / 43 + 2 * sin(i / 71)))
if max(abs(y), abs(x)) < 220 {
  let covered = f32(0)
  for k in 0..64 {
    let v = y + (cosine * (k // 8 - 3.5) + sine * (k % 8 - 3.5)) / 8
    let u = x + (cosine * (k % 8 - 3.5) - sine * (k // 8 - 3.5)) / 8
    let body = min(max(abs(v - 60) - width / 2, abs(u) - 190), max(abs(v + 40) - 90, abs(u + 130) - 60))
    covered += clamp(0.5 - 8 * max(body, bore / 2 - hypot(v - 60, u - 110)), 0, 1) / 64
  }
  level += (where(hypot(y - 40, x + 60) < stain, 1200, 3200) - level) * covered
}
out[i, j] = level * (1 - j / 16384) + 32 * normalf(1, i, j))";

inline Array photograph(const graft::Context& gpu, const Part& part, graft_int64 height, graft_int64 width,
                        double clutter) {
  return gpu.evaluate(scene,
                      {{"row", part.row},
                       {"column", part.column},
                       {"angle", part.angle},
                       {"width", part.width},
                       {"bore", part.bore},
                       {"stain", part.stain},
                       {"clutter", clutter}},
                      gpu.create_array(Type::u16, {height, width}));
}

inline std::vector<unsigned char> camera_frame(const graft::Context& gpu, const Part& part) {
  return gpu
      .evaluate("let pair = a[i, 2 * j] | i32(a[i, 2 * j + 1]) << 12; out[i, j, k] = pair >> 8 * k & 255",
                {{"a", photograph(gpu, part, rows, columns, 400)}}, gpu.create_array(Type::u8, {rows, columns / 2, 3}))
      .to_vector<unsigned char>();
}

struct Report {
  graft::ShapeMatch pose;
  double width, bore, stains, passes;
};

class Station {
 public:
  explicit Station(const graft::Context& gpu)
      : gpu_(gpu),
        model_(photograph(gpu, {150, 210, 0, nominal_width, nominal_bore, 0}, 301, 421, 0).create_shape_model()),
        raw_(gpu.create_array(Type::u8, {rows * columns * 3 / 2})),
        region_(gpu.upload(std::vector<double>{-120, -180, -120, -80, 0, -80, 0, 50, 120, 50, 120, -180}, {6, 2})),
        starts_(caliper_ends(-8)),
        ends_(caliper_ends(8)),
        screen_(gpu.create_array(Type::u8, {rows / shrink, columns / shrink, 3})),
        report_(gpu.create_array(Type::f64, {9})),
        pipeline_(record()) {}

  // The download is the only wait.
  Report inspect(const std::vector<unsigned char>& frame) const {
    raw_.upload(frame);
    pipeline_.run();
    return report_.to_rows<Report>()[0];
  }

  // Blue, green and red, as Windows wants them.
  const Array& screen() const { return screen_; }

 private:
  // 16 calipers on each side of the long arm, and 32 around the bore.
  Array caliper_ends(double reach) const {
    return gpu_.evaluate(
        "let turn = k * pi() / 16; let radius = bore / 2 + reach\n"
        "let on_side = [60 + where(k < 16, -1, 1) * (width / 2 + reach), k % 16 * 14 - 40]\n"
        "out[k, :] = where(k < 32, on_side, [60 + radius * sin(turn), 110 + radius * cos(turn)])",
        {{"reach", reach}, {"width", nominal_width}, {"bore", nominal_bore}}, gpu_.create_array(Type::f64, {64, 2}));
  }

  graft::Pipeline record() const {
    raw_.fill(0);
    return gpu_.record([this] { measure(); });
  }

  void measure() const {
    const Array grey =
        raw_.unpack(graft::CameraFormat::bayer_rg12p, rows, columns).demosaic(graft::Bayer::rggb, graft::Colour::grey);
    const Array pose = model_.find(grey).select(0, 0);
    const Array edges = grey.calipers(starts_, ends_, caliper_width, 1, graft::EdgePolarity::any, 400, 1, pose);
    const Array sides = edges.slice(0, 0, 32).reshape({2, 16, 3}).fit_line();
    const Array bore = edges.slice(0, 32, 32).fit_circle();

    const Array inside = gpu_.create_array(Type::u8, {rows, columns});
    inside.fill(0);
    inside.draw(region_, graft::Figure::polygon, {1}, 0, pose);
    const Array stain_count = gpu_.create_array(Type::i64, {});
    const Array dark = gpu_.evaluate("inside && grey < 1800", {{"inside", inside}, {"grey", grey}});
    const Array stains = dark.label_fixed(stain_count).blobs(16);

    // A caliper's width and the blur cut across the bore's curve, by a known amount.
    gpu_.evaluate(
        "let gap = sides[1, :] - sides[0, :]; let turn = radians(sides[0, 2])\n"
        "let width = abs(gap[0] * cos(turn) + gap[1] * sin(turn)); let bore = 2 * circle[2] + cut / circle[2]\n"
        "let passes = abs(width - good_width) < tolerance && abs(bore - good_bore) < tolerance && stains == 0\n"
        "let own = [width, bore, stains, passes]\n"
        "out[k] = where(k < 5, pose[k], own[k - 5])",
        {{"pose", pose},
         {"sides", sides},
         {"circle", bore},
         {"stains", stain_count},
         {"good_width", nominal_width},
         {"good_bore", nominal_bore},
         {"tolerance", tolerance},
         {"cut", (caliper_width * caliper_width + 8) / 12}},
        report_);
    draw_overlay(grey, pose, bore, stains);
  }

  // A pose with a scale carries shapes from the frame, or from the part, to the screen.
  void draw_overlay(const Array& grey, const Array& pose, const Array& bore, const Array& stains) const {
    const char* const shrunk =
        "out[k] = where(k < 2, (pose[k] + 0.5) / shrink - 0.5, pose[k] / where(k == 3, shrink, 1))";
    const Array part = gpu_.evaluate(shrunk, {{"pose", pose}, {"shrink", shrink}}, gpu_.create_array(Type::f64, {5}));
    grey.render(rows / shrink, columns / shrink, {0, 4095}, Array(), screen_);
    screen_.draw(region_, graft::Figure::polygon, {255, 120, 0}, 1, part);
    screen_.draw(graft::concatenate({starts_, ends_}, 1), graft::Figure::line, {0, 200, 255}, 1, part);
    screen_.draw(bore, graft::Figure::circle, {0, 200, 0}, 1, frame_to_screen_);
    screen_.draw(stains.slice(1, 1, 4), graft::Figure::box, {0, 0, 255}, 1, frame_to_screen_);
  }

  graft::Context gpu_;
  graft::ShapeModel model_;
  Array raw_, region_, starts_, ends_, screen_, report_;
  Array frame_to_screen_ = gpu_.upload(std::vector<double>{0.5 / shrink - 0.5, 0.5 / shrink - 0.5, 0, 1.0 / shrink, 1});
  graft::Pipeline pipeline_;
};

}  // namespace gauging
