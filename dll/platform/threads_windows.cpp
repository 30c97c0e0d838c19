#include <windows.h>

#include "platform/threads.h"

namespace graft::platform {
namespace {

PSRWLOCK as_lock(void*& state) { return reinterpret_cast<PSRWLOCK>(&state); }
PCONDITION_VARIABLE as_condition(void*& state) { return reinterpret_cast<PCONDITION_VARIABLE>(&state); }

}  // namespace

void Mutex::lock() noexcept { AcquireSRWLockExclusive(as_lock(state_)); }
bool Mutex::try_lock() noexcept { return TryAcquireSRWLockExclusive(as_lock(state_)) != 0; }
void Mutex::unlock() noexcept { ReleaseSRWLockExclusive(as_lock(state_)); }

void Condition::wait(std::unique_lock<Mutex>& lock) noexcept {
  SleepConditionVariableSRW(as_condition(state_), as_lock(lock.mutex()->state_), INFINITE, 0);
}
void Condition::notify_all() noexcept { WakeAllConditionVariable(as_condition(state_)); }
void Condition::notify_one() noexcept { WakeConditionVariable(as_condition(state_)); }

}  // namespace graft::platform
