using System;
using System.Text;
using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class KernelTests
{
    // __global__ void ramp(float* out, int first, Line line)
    // { out[threadIdx.x] = (first + threadIdx.x) * slope + offset; }
    private static readonly byte[] Ramp = Encoding.ASCII.GetBytes("""
        .version 6.3
        .target sm_50
        .address_size 64
        .visible .entry ramp(.param .u64 out, .param .s32 first, .param .align 4 .b8 line[8]) {
          .reg .u64 base, at;
          .reg .s32 thread, index;
          .reg .f32 value, slope, offset;
          ld.param.u64 base, [out];
          ld.param.s32 index, [first];
          ld.param.f32 slope, [line];
          ld.param.f32 offset, [line + 4];
          mov.s32 thread, %tid.x;
          add.s32 index, index, thread;
          cvt.rn.f32.s32 value, index;
          fma.rn.f32 value, value, slope, offset;
          mad.wide.s32 at, thread, 4, base;
          st.f32 [at], value;
          ret;
        }
        """);

    [NeedsGpu]
    public static void AKernelTakesArraysNumbersAndStructs(GraftContext gpu)
    {
        GraftArray values = gpu.CreateArray<float>(3);
        CudaKernel kernel = gpu.LoadModule(Ramp).CreateKernel("ramp");
        kernel.SetArguments(values, 10, new ComplexF(2, 0.5f)).Launch(1, 3);
        Same(values.ToArray<float>(), [20.5f, 22.5f, 24.5f]);
        Throws<ArgumentException>("Argument 1 is a String", () => kernel.SetArguments(values, "ten"));
    }

    [NeedsGpu]
    public static void WrongImagesAndNamesAreRefused(GraftContext gpu)
    {
        Fails(Status.Kernel, "graft_module_load", () => gpu.LoadModule(Encoding.ASCII.GetBytes("not PTX")));
        Fails(Status.Kernel, "absent", () => gpu.LoadModule(Ramp).CreateKernel("absent"));
    }

    public static void TheCpuRunsNoCudaCode(GraftContext _)
    {
        using var cpu = new GraftContext(Device.Cpu);
        Fails(Status.Unsupported, "GPU", () => cpu.LoadModule(Ramp));
    }
}
