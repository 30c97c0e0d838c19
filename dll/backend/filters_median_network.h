// Medians of small square windows by comparison networks, for host and device. `Order` gives the type Value, which may
// be a vector, and its low and high. All is unrolled, and the compiler drops comparisons whose results go unused.
#pragma once

#if defined(__CUDACC__)
#define GRAFT_NETWORK __device__ __forceinline__
#define GRAFT_UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define GRAFT_NETWORK [[gnu::always_inline]] inline
#define GRAFT_UNROLL _Pragma("GCC unroll 32")
#else
#define GRAFT_NETWORK inline
#define GRAFT_UNROLL
#endif

namespace graft {

template <class Order>
struct MedianNetwork {
  using Value = typename Order::Value;

  template <int count>
  struct Values {
    Value at[count];
  };

  // Makes an even number of medians down a column. read(y, x) gives a value relative to the first window's corner.
  // Each row is sorted once, each pair of rows merged once, and two neighbouring windows share all rows but one.
  template <int side, int count, class Read>
  GRAFT_NETWORK static void column(Read read, Value (&medians)[count]) {
    constexpr int half = side / 2;
    Values<side> even_rows[half + 1];
    Values<2 * side> pairs[half];
    even_rows[0] = sorted_row<side>(read, 0);
    GRAFT_UNROLL
    for (int i = 1; i < half; ++i) {
      even_rows[i] = sorted_row<side>(read, 2 * i);
      pairs[i - 1] = merge(sorted_row<side>(read, 2 * i - 1), even_rows[i]);
    }
    Values<side> odd_row = sorted_row<side>(read, side - 2);
    GRAFT_UNROLL
    for (int y = 0; y < count; y += 2) {
      even_rows[half] = sorted_row<side>(read, y + side - 1);
      pairs[half - 1] = merge(odd_row, even_rows[half]);
      odd_row = sorted_row<side>(read, y + side);
      const auto shared = merge_all<half>(pairs);
      medians[y] = middle(shared, even_rows[0]);
      medians[y + 1] = middle(shared, odd_row);
      GRAFT_UNROLL
      for (int i = 0; i < half; ++i) {
        even_rows[i] = even_rows[i + 1];
        if (i + 1 < half) pairs[i] = pairs[i + 1];
      }
    }
  }

 private:
  template <int count, int first, int step, int size>
  GRAFT_NETWORK static Values<count> take(const Values<size>& from) {
    Values<count> taken;
    GRAFT_UNROLL
    for (int i = 0; i < count; ++i) taken.at[i] = from.at[first + i * step];
    return taken;
  }

  // Batcher's odd-even merge, for any two lengths.
  template <int m, int n>
  GRAFT_NETWORK static Values<m + n> merge(const Values<m>& a, const Values<n>& b) {
    if constexpr (m == 1 && n == 1) {
      return {{Order::low(a.at[0], b.at[0]), Order::high(a.at[0], b.at[0])}};
    } else if constexpr (m < n) {
      return merge(b, a);
    } else {
      constexpr int even_count = (m + 1) / 2 + (n + 1) / 2, odd_count = m / 2 + n / 2;
      const auto evens = merge(take<(m + 1) / 2, 0, 2>(a), take<(n + 1) / 2, 0, 2>(b));
      Values<odd_count> odds;
      if constexpr (n == 1) {
        odds = take<m / 2, 1, 2>(a);
      } else {
        odds = merge(take<m / 2, 1, 2>(a), take<n / 2, 1, 2>(b));
      }
      Values<m + n> merged;
      merged.at[0] = evens.at[0];
      merged.at[m + n - 1] = even_count == odd_count ? odds.at[odd_count - 1] : evens.at[even_count - 1];
      GRAFT_UNROLL
      for (int i = 0; i < (m + n - 1) / 2; ++i) {
        merged.at[2 * i + 1] = Order::low(odds.at[i], evens.at[i + 1]);
        merged.at[2 * i + 2] = Order::high(odds.at[i], evens.at[i + 1]);
      }
      return merged;
    }
  }

  template <int count, class Read>
  GRAFT_NETWORK static Values<count> sorted_row(Read read, int y) {
    Values<count> values;
    GRAFT_UNROLL
    for (int i = 0; i < count; ++i) values.at[i] = read(y, i);
    return sort(values);
  }

  template <int count>
  GRAFT_NETWORK static Values<count> sort(const Values<count>& values) {
    if constexpr (count == 1) {
      return values;
    } else {
      return merge(sort(take<count / 2, 0, 1>(values)), sort(take<count - count / 2, count / 2, 1>(values)));
    }
  }

  template <int count, int size>
  GRAFT_NETWORK static Values<count * size> merge_all(const Values<size>* lists) {
    if constexpr (count == 1) {
      return lists[0];
    } else {
      return merge(merge_all<count - 1>(lists), lists[count - 1]);
    }
  }

  // The median of both lists: the least, over each way to fill the lower half from them, of that half's largest value.
  template <int m, int n>
  GRAFT_NETWORK static Value middle(const Values<m>& many, const Values<n>& few) {
    constexpr int rank = (m + n) / 2;
    Value least = many.at[rank];
    GRAFT_UNROLL
    for (int i = 0; i < n; ++i) least = Order::low(least, Order::high(many.at[rank - 1 - i], few.at[i]));
    return least;
  }
};

}  // namespace graft
