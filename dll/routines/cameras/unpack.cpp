#include "core/error.h"
#include "routines/cameras/unpack_bits.graft.h"
#include "routines/cameras/unpack_colours.graft.h"
#include "routines/cameras/unpack_pairs.graft.h"
#include "routines/formulas/formula.h"
#include "routines/generated/cameras.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

bool has_colour(CameraFormat format) { return format >= CameraFormat::yuv422_8; }

// The grey and Bayer formats come in fours: 10p, 12p, 10Packed and 12Packed.
i64 bits_of(CameraFormat format) { return static_cast<int>(format) % 2 == 0 ? 10 : 12; }
bool is_in_pairs(CameraFormat format) { return static_cast<int>(format) % 4 >= 2; }

i64 frame_bytes(CameraFormat format, i64 pixels) {
  if (has_colour(format)) return format == CameraFormat::nv12 ? pixels * 3 / 2 : pixels * 2;
  return ceil_div(pixels * (is_in_pairs(format) ? 12 : bits_of(format)), 8);
}

// From (N, bytes) to (N, pixels). A thread writes four pixels at once.
void unpack_greys(const Array& frames, CameraFormat format, const Array& pixels) {
  const bool is_direct = pixels.shape[1] % 4 == 0 && pixels.reinterpreted(Type::i64);
  const Array padded =
      is_direct ? pixels : Array(pixels.context(), Type::u16, pixels.shape.with(1, round_up(pixels.shape[1], 4)));
  const Array words = array_reinterpret(padded, Type::i64);
  // As a constant, the width makes every shift one.
  evaluate(
      text("let bits = {}\n{}", bits_of(format), is_in_pairs(format) ? embedded::unpack_pairs : embedded::unpack_bits),
      {{"raw", frames}}, &words);
  if (!is_direct) copy(part(padded, 1, 0, pixels.shape[1]), pixels);
}

// From (N, bytes) to (N, rows, columns / 2, 6).
void unpack_colours(const Array& frames, CameraFormat format, const Array& pairs) {
  const i64 rows = pairs.shape[1], across = pairs.shape[2];
  const bool is_planar = format == CameraFormat::nv12;
  const auto plane = [&](i64 first, i64 lines) {
    const i64 step = is_planar ? 2 : 4;
    return array_reshape(frames.with(frames.sliced(1, first, lines * across, step)),
                         Dims{pairs.shape[0], lines, across});
  };
  const i64 luma = format == CameraFormat::yuv422_8_uyvy || format == CameraFormat::ycbcr422_8_cbycry ? 1 : 0;
  const i64 chroma = is_planar ? 2 * rows * across : 1 - luma, apart = is_planar ? 1 : 2, share = is_planar ? 2 : 1;
  const bool is_full = format == CameraFormat::ycbcr422_8 || format == CameraFormat::ycbcr422_8_cbycry;
  evaluate(text("let share = {}\n{}", share, embedded::unpack_colours),
           {{"left", plane(luma, rows)},
            {"right", plane(luma + apart, rows)},
            {"blue", plane(chroma, rows / share)},
            {"red", plane(chroma + apart, rows / share)},
            {"black", is_full ? 0.0 : 16.0},
            {"luma_gain", is_full ? 1 : 255.0 / 219},
            {"chroma_gain", is_full ? 1 : 255.0 / 224}},
           &pairs);
}

}  // namespace

Array unpack(const Array& raw, CameraFormat format, i64 rows, i64 columns, const Array* out) {
  if (raw.type != Type::u8) fail(Status::type, "raw is {}, but must be u8", name_of(raw.type));
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > longest_image_side) {
    fail(Status::argument, "rows and columns are {} and {}, but each must be from 0 to {}", rows, columns,
         longest_image_side);
  }
  if (has_colour(format) && (columns % 2 != 0 || (format == CameraFormat::nv12 && rows % 2 != 0))) {
    fail(Status::argument, "the frame is {} x {}, but this format needs an even {}", rows, columns,
         columns % 2 != 0 ? "width" : "height");
  }
  const i64 bytes = frame_bytes(format, rows * columns);
  const bool is_batch = raw.rank() == 2 && raw.shape[1] == bytes && (raw.shape[0] != 1 || rows != 1);
  if (!is_batch && raw.size() != bytes) {
    fail(Status::shape, "raw has {} bytes, but a frame of {} x {} in this format has {}", raw.size(), rows, columns,
         bytes);
  }
  const i64 count = is_batch ? raw.shape[0] : 1;
  const Dims all{count, rows, columns, has_colour(format) ? 3 : 1};
  const Dims shape = is_batch ? all : all.range(1, has_colour(format) ? 4 : 3);
  const Result result(raw.context(), out, has_colour(format) ? Type::u8 : Type::u16, shape, {&raw});
  if (result.target().empty()) return result.finish();
  const Array frames = array_reshape(packed(raw), Dims{count, bytes});
  if (has_colour(format)) {
    unpack_colours(frames, format, array_reshape(result.target(), Dims{count, rows, columns / 2, 6}));
  } else {
    unpack_greys(frames, format, array_reshape(result.target(), Dims{count, rows * columns}));
  }
  return result.finish();
}

}  // namespace graft::routines
