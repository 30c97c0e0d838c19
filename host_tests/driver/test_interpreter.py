"""The stand-in driver's PTX interpreter, through the driver's own API: what it computes, and what it catches."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

THREADS = 64
THREAD = np.arange(THREADS)
LANE, WARP = THREAD % 32, THREAD // 32
ILLEGAL_ADDRESS, MISALIGNED, UNDEFINED, INVALID_PTX = 700, 716, 719, 218

# Each thread has 8 bytes of the array, at %own. They are loaded into %x, and %x is stored there at the end.
KERNEL = """.version 6.3
.target sm_50
.address_size 64
.extern .shared .align 16 .b8 dynamic[];
.visible .entry test(.param .u64 array) {
.reg .pred %p<4>; .reg .b16 %h; .reg .b32 %t, %s, %r<8>; .reg .b64 %x, %base, %own, %d<4>;
.shared .align 8 .b8 words[256]; .local .align 16 .b8 stack[16];
mov.u32 %t, %tid.x; ld.param.u64 %base, [array]; mad.wide.u32 %own, %t, 8, %base; ld.global.u64 %x, [%own];
mov.u32 %s, words; mad.lo.u32 %s, %t, 4, %s;
BODY
st.global.u64 [%own], %x;
}"""


class DriverError(Exception):
    pass


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        assert hasattr(self.library, "stand_in_control"), "these tests are for the stand-in driver"

    def call(self, name: str, *arguments: Any) -> None:
        if result := getattr(self.library, name)(*arguments):
            raise DriverError(result)

    def make(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        made = ctypes.c_void_p()
        self.call(name, ctypes.byref(made), *arguments)
        return made

    def run(self, body: str, values: NDArray[Any] = THREAD) -> NDArray[np.int64]:
        host = values.copy()
        size, pointer = ctypes.c_size_t(host.nbytes), ctypes.c_void_p(host.ctypes.data)
        stream, array = self.make("cuStreamCreate", 1), self.make("cuMemAlloc_v2", size)
        module = self.make("cuModuleLoadDataEx", KERNEL.replace("BODY", body).encode(), 0, None, None)
        kernel = self.make("cuModuleGetFunction", module, b"test")
        parameters = (ctypes.c_void_p * 1)(ctypes.addressof(array))
        self.call("cuMemcpyHtoDAsync_v2", array, pointer, size, stream)
        self.call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 16, stream, parameters, None)
        self.call("cuMemcpyDtoHAsync_v2", pointer, array, size, stream)
        return host.view(np.int64)


@pytest.fixture
def driver() -> Iterator[Driver]:
    driver = Driver()
    driver.call("cuInit", 0)
    context = driver.make("cuDevicePrimaryCtxRetain", 0)
    driver.call("cuCtxPushCurrent_v2", context)
    yield driver
    driver.make("cuCtxPopCurrent_v2")
    driver.call("cuDevicePrimaryCtxRelease_v2", 0)


def collatz_steps(n: int) -> int:
    """Up to 20."""
    steps = 0
    while n > 1 and steps < 20:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


# Each leaves its result in %r0.
RESULTS = {
    "popc.b32 %r0, %t;": [bin(t).count("1") for t in THREAD],
    "clz.b64 %r0, %x;": [64 - int(t).bit_length() for t in THREAD],
    "brev.b32 %r1, %t; shr.u32 %r0, %r1, 26;": [int(f"{t:06b}"[::-1], 2) for t in THREAD],
    "bfe.s32 %r0, %t, 1, 3;": ((THREAD >> 1) + 4) % 8 - 4,
    "bfi.b32 %r0, %t, 0xF00F, 4, 4;": 0xF00F + THREAD % 16 * 16,
    "prmt.b32 %r0, %t, 0x80, 0x10C4;": 0xFF80 + (THREAD << 16),
    "sub.s32 %r1, %t, 30; rem.s32 %r0, %r1, 7;": np.fmod(THREAD - 30, 7),
    "sub.s64 %d0, %x, 30; mul.hi.s64 %d1, %d0, 0x4000000000000000; cvt.u32.u64 %r0, %d1;": (THREAD - 30) // 4,
    "mad.lo.s32 %r1, %t, 9, -200; cvt.sat.s8.s32 %r0, %r1;": np.clip(9 * THREAD - 200, -128, 127),
    "shfl.sync.bfly.b32 %r0, %t, 5, 31, -1;": THREAD ^ 5,
    "shfl.sync.up.b32 %r0, %t, 3, 0, -1;": np.where(LANE < 3, THREAD, THREAD - 3),
    "shfl.sync.down.b32 %r1|%p0, %t, 3, 0x181F, -1; selp.b32 %r0, %r1, -1, %p0;": np.where(
        LANE % 8 < 5, THREAD + 3, -1
    ),
    "shfl.sync.idx.b32 %r0, %t, 7, 31, -1;": 32 * WARP + 7,
    "setp.ge.u32 %p0, %t, 36; vote.sync.ballot.b32 %r0, !%p0, -1;": np.where(WARP, 15, -1),
    "setp.lt.u32 %p0, %t, 36; vote.sync.all.pred %p1, %p0, -1; selp.b32 %r0, 1, 0, %p1;": 1 - WARP,
    "setp.eq.u32 %p0, %t, 40; bar.red.or.pred %p1, 0, %p0; selp.b32 %r0, 1, 0, %p1;": np.ones(THREADS),
    "setp.ne.u32 %p0, %t, 40; bar.red.and.pred %p1, 0, %p0; selp.b32 %r0, 1, 0, %p1;": np.zeros(THREADS),
    "setp.lt.u32 %p0, %t, 40; bar.red.popc.u32 %r0, 0, %p0;": np.full(THREADS, 40),
    "shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;": (15 << LANE // 4 * 4).astype(np.int32),
    "sub.s32 %r1, 9, %t; redux.sync.min.s32 %r0, %r1, -1;": -22 - 32 * WARP,
    "shf.r.clamp.b32 %r0, 0x40000000, 0, %t;": 2**30 >> THREAD,
    "shf.l.wrap.b32 %r0, 0x80000000, 0, %t;": 2**LANE // 2,
    "dp4a.u32.s32 %r0, 0x01020380, 0x0100FF02, %t;": THREAD + 256 - 3 + 1,
    "dp2a.hi.s32.u32 %r0, 0xFFFF0100, 0x80020000, %t;": THREAD + 512 - 128,
    "sub.s32 %r1, %t, 30; mul.wide.s32 %d0, %r1, 0x10000000; mov.b64 {%r2, %r0}, %d0;": (THREAD - 30) // 16,
    "add.cc.u32 %r1, %t, -9; addc.u32 %r0, 5, 0;": 5 + (THREAD >= 9),
    "cvt.rn.f32.u32 %r1, %t; mul.f32 %r1, %r1, 0f3F000000; cvt.rni.s32.f32 %r0, %r1;": np.rint(THREAD / 2),
    "mov.b32 %r1, 0xC2003C00; mov.b32 {_, %h}, %r1; cvt.f32.f16 %r1, %h; cvt.rzi.s32.f32 %r0, %r1;": np.full(
        THREADS, -3
    ),
    "mov.b32 %r0, 0; setp.gt.u32 %p0, %t, 2; @%p0 bra end; activemask.b32 %r0; end:": 7 * (THREAD < 3),
    # Lanes that leave a loop at different times, one of them by a block that lies after the shuffle, meet there.
    """mov.b32 %r1, %t; mov.b32 %r2, 0;
    again: setp.le.u32 %p0, %r1, 1; @%p0 bra done; setp.eq.u32 %p0, %r2, 20; @%p0 bra far;
    add.u32 %r2, %r2, 1; and.b32 %r3, %r1, 1; setp.eq.u32 %p1, %r3, 1;
    @%p1 mad.lo.u32 %r1, %r1, 3, 1; @!%p1 shr.u32 %r1, %r1, 1; bra again;
    done: shfl.sync.bfly.b32 %r0, %r2, 1, 31, -1; bra end; far: bra done; end:""": [
        collatz_steps(t ^ 1) for t in range(THREADS)
    ],
    """st.local.v4.u32 [stack+0], {%t, 5, 6, 7}; and.b64 %d0, %x, 3; mov.u64 %d1, stack; mad.lo.u64 %d1, %d0, 4, %d1;
    cvta.local.u64 %d2, %d1; ld.u32 %r0, [%d2];""": np.where(THREAD % 4, 4 + THREAD % 4, THREAD),
    "st.shared.u32 [%s], %t; bar.sync 0; ld.shared.u32 %r0, [words+252];": np.full(THREADS, 63),
    """setp.eq.u32 %p0, %t, 0; @%p0 st.shared.v2.u64 [dynamic], {0, 0}; bar.sync 0; sub.s64 %d0, %x, 9;
    red.shared.min.s64 [dynamic], %d0; red.shared.add.u32 [dynamic+8], %t; membar.cta; bar.sync 0;
    ld.shared.u32 %r1, [dynamic]; ld.shared.u32 %r2, [dynamic+8]; add.s32 %r0, %r1, %r2;""": np.full(THREADS, 2007),
    "atom.global.cas.b64 %d0, [%own], 5, 99; ld.volatile.global.u32 %r0, [%own];": np.where(THREAD == 5, 99, THREAD),
    "atom.global.max.u32 %r1, [%own], -1; atom.global.exch.b32 %r2, [%own], 0; add.s32 %r0, %r1, %r2;": THREAD - 1,
}


@pytest.mark.parametrize("body", RESULTS, ids=lambda body: body[:40])
def test_results(driver: Driver, body: str) -> None:
    np.testing.assert_array_equal(driver.run(body + " cvt.s64.s32 %x, %r0;"), RESULTS[body])


def test_halves_round_as_numpy_does(driver: Driver) -> None:
    edges = [0, -0.0, np.inf, 65504, 65519.99, 65520, -1e9, 2**-24, 2**-25, 3 * 2**-25, 1 + 2**-11, 1 + 2**-11 + 2**-40]
    count, generator = THREADS - len(edges), np.random.default_rng(0)
    values = np.concatenate([edges, generator.normal(size=count) * 2.0 ** generator.integers(-26, 17, count)])
    with np.errstate(over="ignore"):
        direct, through_f32 = values.astype(np.float16), values.astype(np.float32).astype(np.float16)
    bits = driver.run("cvt.rn.f16.f64 %h, %x; cvt.u64.u16 %x, %h;", values)
    np.testing.assert_array_equal(bits, direct.view(np.uint16))
    back = driver.run("cvt.rn.f32.f64 %r0, %x; cvt.rn.f16.f32 %h, %r0; cvt.f64.f16 %x, %h;", values)
    np.testing.assert_array_equal(back, through_f32.astype(np.float64).view(np.int64))


FAULTS = [
    (
        "ld.global.u64 %x, [%own+8];",
        ILLEGAL_ADDRESS,
        "thread 63, at `ld.global.u64 %x, [%own+8]`: 8 bytes at offset 512",
    ),
    ("st.global.u8 [%own+-1], 0;", ILLEGAL_ADDRESS, "thread 0, at `st.global.u8"),
    ("ld.global.v2.u64 {%d0, %d1}, [%own];", MISALIGNED, "8 past a multiple of 16"),
    ("st.shared.u32 [%s+4], %t;", ILLEGAL_ADDRESS, "outside the shared variables"),
    ("st.shared.u32 [dynamic+16], %t;", ILLEGAL_ADDRESS, "outside the shared variables"),
    ("st.local.u32 [stack+16], %t;", ILLEGAL_ADDRESS, "outside the local variables"),
    ("ld.param.u32 %r0, [array+8];", ILLEGAL_ADDRESS, "outside the parameters"),
    ("setp.ne.u32 %p0, %t, 9; @%p0 mov.b64 %d0, 1; mov.b64 %x, %d0;", UNDEFINED, "thread 9, at `mov.b64 %x, %d0`"),
    ("ld.shared.u32 %r0, [%s];", UNDEFINED, "never written"),
    ("st.local.u16 [stack], 1; ld.local.u32 %r0, [stack];", UNDEFINED, "never written"),
    ("st.shared.u32 [%s], %t; ld.shared.u32 %r0, [words+252];", UNDEFINED, "a race: thread 63 wrote"),
    ("st.shared.u32 [%s], 0; bar.sync 0; ld.shared.u8 %h, [words]; st.shared.u32 [%s], 1;", UNDEFINED, "threads read"),
    ("st.shared.u32 [words], %t;", UNDEFINED, "a race"),
    ("setp.ge.u32 %p0, %t, 32; @%p0 ret; bar.sync 0;", UNDEFINED, "only 32 of 64 threads reach it"),
    ("setp.eq.u32 %p0, %t, 3; @%p0 bar.sync 0; @!%p0 bar.sync 0;", UNDEFINED, "threads reach it"),
    ("setp.ne.u32 %p0, %t, 3; @%p0 shfl.sync.idx.b32 %r0, %t, 0, 31, -1;", UNDEFINED, "not all the lanes"),
    ("atom.global.add.f32 %r0, [%own], %t;", INVALID_PTX, "does not know this instruction"),
    ("add.s32 %r0, %t;", INVALID_PTX, "number of operands"),
    ("bra nowhere;", INVALID_PTX, "no label nowhere"),
]


@pytest.mark.parametrize(("body", "code", "words"), FAULTS)
def test_faults(driver: Driver, capfd: pytest.CaptureFixture[str], body: str, code: int, words: str) -> None:
    with pytest.raises(DriverError, match=str(code)):
        driver.run(body)
    assert words in capfd.readouterr().err
