// What the image routines share.
#pragma once

#include "backend/image.h"
#include "routines/array.h"

namespace graft::routines {

// (H, W), (H, W, C) or (N, H, W, C) as (N, H, W, C). Fails on any other rank.
ImageView as_image(const View& view, std::string_view argument = "input");

// The same, and fails unless the type is u8, u16, i16 or f32 and there are 1 to 4 channels.
ImageView checked_image(const View& view, std::string_view argument = "input");

// The image itself if its rows are packed, at any offset and pitch; otherwise a packed copy.
Array with_packed_rows(const Array& image);

}  // namespace graft::routines
