#pragma once

#include "core/generated/signal_spectra.h"
#include "routines/signal/lines.h"

namespace graft::routines::dsp {

// How signals are cut into overlapping segments. Making one checks the caller's arguments.
struct Cut {
  Cut(const Array& window, i64 overlap, i64 pad_to);

  i64 length, step, fft_length;
};

// What divides a spectrum to give it its meaning, as an array of rank 0.
Array window_gain(const Array& window, SpectrumScaling scaling, f64 rate);

// The spectra of the segments of signals of one type and shape, a bounded number at a time.
class Segments {
 public:
  struct Options {
    f64 rate;
    Trend trend;
    SpectrumScaling scaling;
    bool one_sided;
  };

  struct Round {
    i64 first_row, rows, first, count;

    // Its part of (lines, segments, bins).
    Array of(const Array& table) const { return part(part(table, 0, first_row, rows), 1, first, count); }
  };

  Segments(Type type, const Dims& shape, int axis, const Array& window, const Cut& cut, const Options& options);

  i64 count() const { return count_; }
  i64 bins() const { return is_half_ ? cut_.fft_length / 2 + 1 : cut_.fft_length; }

  // Bins from 1 to below this also stand for a negative frequency.
  i64 doubled_bins() const { return is_half_ ? (cut_.fft_length + 1) / 2 : 0; }

  void in_rounds(FunctionRef<void(const Round&)> work) const;

  // From packed (lines, samples), as (rows, segments, bins).
  Array spectra(const Array& rows, const Round& round) const;

 private:
  Cut cut_;
  Trend trend_;
  bool is_half_;
  i64 lines_, count_;
  Array weights_;
};

}  // namespace graft::routines::dsp
