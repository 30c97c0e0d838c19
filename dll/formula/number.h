#pragma once

#include "core/numbers.h"

namespace graft::formula {

struct Complex {
  f64 real, imaginary;
};

}  // namespace graft::formula
