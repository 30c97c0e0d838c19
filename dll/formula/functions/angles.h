// Sines and cosines that are accurate for any angle. MinGW-w64's use the x87's 66 bits of pi, which are too few.
#pragma once

namespace graft::formula {

double sine(double angle);
double cosine(double angle);

}  // namespace graft::formula
