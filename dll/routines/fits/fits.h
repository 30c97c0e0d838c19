#pragma once

#include "core/generated/fits.h"
#include "routines/formulas/formula.h"

namespace graft::routines {

Array fit(const Snapshot& model, const Array& data, std::string_view parameters, i32 axes, Estimator estimator,
          const Array* sigma, std::span<const f64> bounds, i32 max_iterations, f64 tolerance, f64 threshold,
          const Array* covariance, const Array* out);
Array patches(const Array& image, const Array& centres, i32 rows, i32 columns, Border border, f64 fill,
              const Array* out);
Array polyfit(const Array& x, const Array& y, i32 degree, const Array* weights, f64 cutoff, const Array* squares,
              const Array* covariance, const Array* out);

}  // namespace graft::routines
