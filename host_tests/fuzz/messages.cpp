// Whatever reaches the helper's decoder, it reads nothing outside the message and gives a well-formed reply.
#include <cstdlib>
#include <cstring>

#include "bridge/helper/dispatch.h"

using namespace graft;
using namespace graft::bridge;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  std::vector<u64> words(size / 8 + 1);
  std::memcpy(words.data(), data, size);
  words[0] %= 256;  // So that most messages name a command.
  const Writer reply = answer(Reader(std::as_bytes(std::span(words)).first(size)), &dispatch);
  Reader reader(reply.bytes());
  if (reader.take<graft_status>() != GRAFT_OK && reader.take_text().empty()) std::abort();
  graft_shutdown();
  return 0;
}
