// Host strides that pass the check stay inside the buffer, a reshaped view has the same elements, and two views that
// share a byte are never called apart. Each is compared with a plain list of addresses.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <set>

#include "core/error.h"
#include "core/host_view.h"
#include "core/overlap.h"

using namespace graft;

namespace {

Dims dims(FuzzedDataProvider& input, int rank, i64 low, i64 high) {
  Dims values;
  while (values.size() < rank) {
    values.push_back(input.ConsumeIntegral<u8>() == 255 ? input.ConsumeIntegral<i64>()
                                                        : input.ConsumeIntegralInRange(low, high));
  }
  return values;
}

std::vector<const std::byte*> addresses(const View& view) {
  if (view.rank() == 0) return {view.data};
  std::vector<const std::byte*> all;
  for (i64 index = 0; index < view.shape[0]; ++index) {
    for (const std::byte* address : addresses(view.selected(0, index))) all.push_back(address);
  }
  return all;
}

View some_view(FuzzedDataProvider& input, std::span<std::byte> memory) {
  View view = View::packed(input.PickValueInArray({Type::u8, Type::u16, Type::f64}), memory.data(), {4, 3, 6});
  for (int axis = 0; axis < 3; ++axis) {
    const auto step = input.PickValueInArray<i64>({1, 2, -1, -2});
    const i64 start = input.ConsumeIntegralInRange<i64>(0, view.shape[axis] - 1);
    const i64 most = 1 + (step > 0 ? view.shape[axis] - 1 - start : start) / std::abs(step);
    view = view.sliced(axis, start, input.ConsumeIntegralInRange<i64>(1, most), step);
  }
  return view.moved(input.ConsumeIntegralInRange(0, 2), input.ConsumeIntegralInRange(0, 2));
}

void check_host_view(FuzzedDataProvider& input) try {
  const Dims shape = dims(input, input.ConsumeIntegralInRange(0, 4), 0, 5);
  const Type type = all_types[input.ConsumeIntegral<u8>() % all_types.size()];
  if (checked_bytes(type, shape) > 1 << 16) return;
  std::vector<std::byte> buffer(input.ConsumeIntegralInRange(0, 600));
  const HostView view =
      HostView::checked(buffer, dims(input, input.ConsumeIntegralInRange(0, 4), -60, 60), type, shape, true);
  std::vector<std::byte> packed(view.bytes(), std::byte{1});
  view.scatter(0, view.size(), packed.data());
  if (std::ranges::count(buffer, std::byte{1}) != view.bytes()) std::abort();
} catch (const Error&) {
  return;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  check_host_view(input);

  alignas(8) std::array<std::byte, 4 * 3 * 6 * 8> memory{};
  const View first = some_view(input, memory);
  const View second = some_view(input, memory);
  std::set<const std::byte*> bytes;
  bool shared = false;
  for (const View* view : {&first, &second}) {
    for (const std::byte* address : addresses(*view)) {
      for (i64 byte = 0; byte < size_of(view->type); ++byte) shared |= !bytes.insert(address + byte).second;
    }
  }
  if (overlaps(first, second) != shared) std::abort();

  const i64 rows = input.ConsumeIntegralInRange(1, 12);
  const auto reshaped = first.size() % rows == 0 ? first.reshaped({rows, 1, first.size() / rows}) : std::nullopt;
  if (reshaped && addresses(*reshaped) != addresses(first)) std::abort();
  return 0;
}
