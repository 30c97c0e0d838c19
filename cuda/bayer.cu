#include "cuda/bayer.h"

namespace graft::cuda {
namespace {

template <class T>
__device__ void demosaic(const BayerArguments& a) {
  const Strip strip(a.origin, bayer_strip);
  if (strip.column >= a.source.columns) return;
  BayerTriple triples[bayer_strip + 2];
#pragma unroll
  for (i32 i = 0; i < bayer_strip + 2; ++i) {
    const i32 row = BayerTriple::mirrored(min(strip.row + i - 1, a.source.rows), a.source.rows);
    triples[i] = BayerTriple::read(a.source.row<T>(strip.image, row), strip.column, a.source.columns);
  }
  T* target = a.target.row<T>(strip.image, strip.row) + strip.column * a.target.channels;
#pragma unroll
  for (i32 i = 0; i < bayer_strip; ++i, target += a.target.row_stride) {
    if (strip.row + i >= a.source.rows) return;
    demosaic_pixel(a.mosaic, strip.row + i, strip.column, triples[i], triples[i + 1], triples[i + 2], a.target.channels,
                   target);
  }
}

}  // namespace

GRAFT_STRIP_KERNELS(demosaic, BayerArguments, demosaic<Pixel>(a))

}  // namespace graft::cuda
