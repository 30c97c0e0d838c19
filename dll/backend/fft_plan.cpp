// A length with only small prime factors takes one pass, or several if a line is too long for one. Any other length n
// goes by Bluestein's algorithm: as 2 j k = (j + k)^2 - j^2 - k^2, the DFT is a correlation with a chirp between two
// products with its conjugate. Two forward transforms of a longer, easy length do that correlation.
#include "backend/fft_plan.h"

#include <bit>

#include "backend/fft_roots.h"
#include "backend/tables.h"

namespace graft {
namespace {

bool is_easy(i64 length) { return length == 1 || prime_factors(length).front() <= largest_fft_prime; }

// Nearly a power of two, since those make the best radices.
i64 easy_length(i64 least) {
  i64 best = 2 * least;
  for (const i64 odd : {1, 3, 5})
    best = std::min(best, odd * static_cast<i64>(std::bit_ceil<u64>(ceil_div(least, odd))));
  return best;
}

// As few radices as `largest` allows, and as equal as can be.
std::vector<i64> split(i64 length, i64 largest) {
  for (std::size_t count = 2;; ++count) {
    std::vector<i64> radices(count, 1);
    for (const i64 prime : prime_factors(length)) *std::ranges::min_element(radices) *= prime;
    if (std::ranges::max(radices) <= largest) return radices;
  }
}

// A plain Stockham transform, for one short line.
std::vector<std::complex<f64>> host_transform(TableEntry entry, i64 length) {
  std::vector<std::complex<f64>> from(length);
  std::vector<std::complex<f64>> roots(length);
  for (i64 k = 0; k < length; ++k) {
    from[k] = entry(k);
    roots[k] = unit_root(k, length);
  }
  i64 done = 1;
  for (const i64 radix : prime_factors(length)) {
    const i64 joined = done * radix;
    std::vector<std::complex<f64>> to(length);
    for (i64 k = 0; k < length; ++k) {
      const i64 part = k / joined * done + k % done;
      for (i64 j = 0; j < radix; ++j)
        to[k] += from[part + j * (length / radix)] * roots[j * k % joined * (length / joined)];
    }
    from = std::move(to);
    done = joined;
  }
  return from;
}

}  // namespace

std::vector<i64> prime_factors(i64 number) {
  std::vector<i64> primes;
  for (i64 divisor = 2; number > 1; ++divisor) {
    if (divisor * divisor > number) divisor = number;
    for (; number % divisor == 0; number /= divisor) primes.insert(primes.begin(), divisor);
  }
  return primes;
}

Buffer make_table(Context& context, i64 count, bool wide, TableEntry entry) {
  Buffer table = context.allocate(count * size_of(wide ? Type::c128 : Type::c64));
  if (wide) {
    write_table<std::complex<f64>>(context, table.data(), count, entry);
  } else {
    write_table<std::complex<f32>>(context, table.data(), count, entry);
  }
  return table;
}

FftPlan::FftPlan(Context& context, const Key& key, Runner run)
    : span_(is_easy(key.length) ? key.length : easy_length(2 * key.length - 1)) {
  add_passes(context, key);
  if (span_ != key.length) add_chirps(context, key, run);
}

void FftPlan::add_passes(Context& context, const Key& key) {
  FftPass pass{.wide = key.wide, .radix = span_, .length = key.length};
  if (span_ <= key.limits.single) return passes_.push_back(pass);

  pass.root_bits = static_cast<int>(std::bit_width<u64>(span_)) / 2;
  const i64 fine = i64{1} << pass.root_bits;
  roots_ = make_table(context, fine + ceil_div(span_, fine), key.wide,
                      [&](i64 k) { return unit_root(k < fine ? k : (k - fine) * fine, span_); });
  pass.roots = roots_.data();

  for (const i64 radix : split(span_, key.limits.part)) {
    pass.radix = radix;
    pass.parts = span_ / radix;
    passes_.push_back(pass);
    pass.done *= radix;
  }
}

void FftPlan::add_chirps(Context& context, const Key& key, Runner run) {
  const i64 n = key.length;
  const auto chirp = [n](i64 t) { return unit_root(t * t, 2 * n); };
  chirp_ = make_table(context, n, key.wide, [&](i64 t) { return std::conj(chirp(t)); });
  const auto response = [&](i64 k) {
    const i64 t = (span_ - k) % span_;  // backwards, since a second forward transform reverses
    return t < 2 * n - 1 ? chirp(t) / static_cast<f64>(span_) : 0;
  };
  // Either way, the filter's spectrum must not need a kernel of its own: that would double the first call's time.
  if (passes_.size() == 1) {
    const auto spectrum = host_transform(response, span_);
    filter_ = make_table(context, span_, key.wide, [&](i64 k) { return spectrum[k]; });
    passes_.front().filter = filter_.data();
  } else {
    filter_ = make_table(context, span_, key.wide, response);
    passes_.front().in.may_have_factors = passes_.back().out.may_have_factors = true;
    run(*this, View::packed(key.wide ? Type::c128 : Type::c64, filter_.data(), {span_}));
    std::vector<FftPass> second = passes_;
    second.front().in.factors = filter_.data();
    passes_.insert(passes_.end(), second.begin(), second.end());
  }
  passes_.front().in.factors = passes_.back().out.factors = chirp_.data();
}

}  // namespace graft
