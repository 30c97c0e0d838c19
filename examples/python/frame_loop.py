"""Corrects a stream of camera frames, with upload, work and download overlapped."""

import time

import graft

SHAPE, FRAMES, DARK = (1024, 1280), 60, 100


class Lane:
    """One frame in flight. Each lane has a queue of its own, so one's copies run beside another's formula."""

    def __init__(self) -> None:
        self.context = context = graft.Context()
        self.captured = graft.host_array(SHAPE, "uint16", context=context)
        self.raw = graft.empty(SHAPE, "uint16", context=context)
        self.flat = graft.empty(SHAPE, "uint8", context=context)
        self.shown = graft.host_array(SHAPE, "uint8", context=context)
        self.correct = graft.Formula("flat = (raw - dark) * gain", context=context)
        self.correct.prepare(raw=self.raw, flat=self.flat, dark=DARK, gain=0.25)
        self.done = context.fence()

    def start(self, brightness: int) -> None:
        self.captured.map()[...] = brightness  # A camera's driver would write here.
        graft.copy(self.captured, self.raw)
        self.correct.run()
        graft.copy(self.flat, self.shown)
        self.done = self.context.fence()

    def finish(self) -> int:
        """Gives the last pixel of the corrected frame."""
        self.done.wait()
        return int(self.shown.map()[-1, -1])


def main() -> None:
    lanes = [Lane() for _ in range(3)]
    allocations = sum(lane.context.usage().allocations for lane in lanes)
    right, began = 0, time.perf_counter()
    for frame in range(FRAMES + len(lanes)):
        lane = lanes[frame % len(lanes)]
        if frame >= len(lanes):
            right += lane.finish() == frame - len(lanes)
        if frame < FRAMES:
            lane.start(DARK + 4 * frame)
    rate = FRAMES / (time.perf_counter() - began)
    allocations = sum(lane.context.usage().allocations for lane in lanes) - allocations
    print(f"{right} of {FRAMES} frames right, {rate:.0f} a second, {allocations} allocations in the loop")


if __name__ == "__main__":
    main()
