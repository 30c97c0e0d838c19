#include "cuda/colour.h"

namespace graft::cuda {
namespace {

template <class T>
__device__ void convert(const ColourArguments& a) {
  const Strip strip(a.origin, colour_strip);
  if (strip.column >= a.source.columns()) return;
  const T* source = a.source.row<T>(strip.image, strip.row) + strip.column * a.source.channels;
  T* target = a.target.row<T>(strip.image, strip.row) + strip.column * a.target.channels;
  const i32 count = a.source.rows() - strip.row;
  Rgba<T> pixels[colour_strip];
#pragma unroll
  for (i32 i = 0; i < colour_strip; ++i)
    pixels[i] = Rgba<T>::read(a.how, source + min(i, count - 1) * a.source.row_stride);
#pragma unroll
  for (i32 i = 0; i < colour_strip; ++i, target += a.target.row_stride) {
    if (i < count) pixels[i].write(a.how, target);
  }
}

template <class T>
__device__ void demosaic(const ColourArguments& a) {
  const Strip strip(a.origin, colour_strip);
  if (strip.column >= a.source.columns()) return;
  BayerTriple triples[colour_strip + 2];
#pragma unroll
  for (i32 i = 0; i < colour_strip + 2; ++i) {
    const i32 row = BayerTriple::mirrored(min(strip.row + i - 1, a.source.rows()), a.source.rows());
    triples[i] = BayerTriple::read(a.source.row<T>(strip.image, row), strip.column, a.source.columns());
  }
  T* target = a.target.row<T>(strip.image, strip.row) + strip.column * a.target.channels;
#pragma unroll
  for (i32 i = 0; i < colour_strip; ++i, target += a.target.row_stride) {
    if (strip.row + i >= a.source.rows()) return;
    demosaic_pixel<T>(a.mosaic, a.how.opaque, strip.row + i, strip.column, triples[i], triples[i + 1], triples[i + 2])
        .write(a.how, target);
  }
}

}  // namespace

GRAFT_STRIP_KERNELS(convert, ColourArguments, convert<Pixel>(a))
GRAFT_STRIP_KERNELS(demosaic, ColourArguments, demosaic<Pixel>(a))

}  // namespace graft::cuda
