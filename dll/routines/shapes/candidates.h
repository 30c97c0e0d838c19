// Candidates are f32 rows of (row, column, angle, scale, polarity, gain, score). The place is that of the model's
// centroid, in the finest level's pixels. The gain is the contrast over the pattern's, and a score below 0 marks a gap.
#pragma once

#include "routines/shapes/model.h"

namespace graft::routines {

inline constexpr i64 candidate_fields = 7;

// The highest values along the last axis, best first.
struct Leaders {
  Array values;
  Array places;
};
Leaders leaders_of(const Array& values, i64 count);

// From the top level of an image's pyramid: the best pose at each of so many places, and as many runners-up.
Array first_candidates(const ShapeModel& model, const Array& plane, i64 places);

// The candidates at their best few angles about the model's pivot. A keyway or a mark that decides a round part's angle
// may be too small to show on the top level.
Array spun_candidates(const ShapeModel& model, const Array& plane, int level, const Array& poses);

}  // namespace graft::routines
