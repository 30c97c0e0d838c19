// The functions that C's maths library lacks, or has only on some systems.
#pragma once

namespace graft::formula {

// Of order 0 or 1.
double bessel_j(int order, double x);
double bessel_i(int order, double x);

double inverse_erf(double y);

}  // namespace graft::formula
