#include "bridge/helper/dispatch.h"

#include <array>

#include "core/error.h"

namespace graft::bridge {

void succeed(graft_status status) {
  if (status == GRAFT_OK) return;
  std::array<char, 2048> buffer{};
  graft_last_error(buffer.data(), buffer.size(), nullptr);
  // Without the function's name, which the proxy's guard puts in front.
  const std::string_view message = buffer.data();
  throw Error(static_cast<Status>(status), std::string(message.substr(message.find(' ') + 1)));
}

Writer answer(Reader request, FunctionRef<void(Command, Reader&, Writer&)> handle) {
  Writer reply;
  const auto refuse = [&](Status status, std::string_view cause) {
    reply = {};
    reply.put(status);
    reply.put_text(cause);
  };
  try {
    reply.put(Status::ok);
    handle(request.take<Command>(), request, reply);
  } catch (const Error& error) {
    refuse(error.status(), error.what());
  } catch (const std::exception& error) {  // No memory, or no handles.
    refuse(Status::out_of_memory, error.what());
  }
  return reply;
}

}  // namespace graft::bridge
