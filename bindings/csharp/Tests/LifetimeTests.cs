using System;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class LifetimeTests
{
    private const long Mebibyte = 1 << 20;

    public static void DisposingFreesMemoryOnceAndForAll(GraftContext gpu)
    {
        GraftArray array = gpu.CreateArray<byte>(Mebibyte);
        That(gpu.Usage(Usage.BytesInUse) >= Mebibyte, "the array is counted");
        array.Dispose();
        array.Dispose();
        Equal(gpu.Usage(Usage.BytesInUse), 0);
        Throws<ObjectDisposedException>("GraftArray", () => array.Fill(0));
    }

    public static void DisposingAContextEndsItsArrays(GraftContext gpu)
    {
        GraftArray array = gpu.CreateArray<byte>(1);
        gpu.Dispose();
        Throws<ObjectDisposedException>("GraftContext", () => array.Fill(0));
        array.Dispose();
    }

    public static void ForgottenArraysAreCollectedWhenMemoryRunsOut(GraftContext gpu)
    {
        gpu.SetBudget(Mebibyte);
        for (int round = 0; round < 12; round++)
        {
            // On a thread of its own, since Mono would find the array in a dead slot of this one's stack.
            var thread = new Thread(() => gpu.CreateArray<byte>(Mebibyte / 4));
            thread.Start();
            thread.Join();
        }
        Fails(Status.OutOfMemory, "budget", () => gpu.CreateArray<byte>(2 * Mebibyte));
    }

    public static void ARepeatedCallTransformsInPlaceOnlyOnce(GraftContext gpu)
    {
        const int Rows = 1 << 16;  // Only this axis, which comes second, is long enough to need scratch space.
        GraftArray a = gpu.CreateArray<Complex>(Rows, 4);
        a.Fill(1);
        FillBudgetWithGarbage(gpu, Mebibyte);
        a.Fft([0, 1], output: a);
        Complex[] spectrum = a.ToArray<Complex>();
        That((spectrum[0] - 4 * Rows).Magnitude < 1e-6 && spectrum[1].Magnitude < 1e-6, $"got {spectrum[0]}");
    }

    public static void ACallThatHasChangedItsInputIsNotRepeated(GraftContext gpu)
    {
        GraftArray a = gpu.CreateArray<double>(1 << 14, 64), b = gpu.CreateArray<double>(1 << 14, 64);
        a.Fill(1);
        b.Fill(1);
        using Formula formula = gpu.CreateFormula("a = a * 2; total = sum(b, axis=0)");
        formula.Set("a", a).Set("b", b).Set("total", gpu.CreateArray<double>(64));
        FillBudgetWithGarbage(gpu, 1);
        try
        {
            formula.Run();
        }
        catch (GraftException error)
        {
            Equal(error.Status, Status.OutOfMemory);
        }
        Equal(a[0][0].ToScalar<double>(), 2);
    }

    // Leaves only `spare` bytes, until the collector has run.
    private static void FillBudgetWithGarbage(GraftContext gpu, long spare)
    {
        gpu.Trim();
        var thread = new Thread(() =>
        {
            GraftArray garbage = gpu.CreateArray<byte>(16 * Mebibyte);
            gpu.SetBudget(gpu.Usage(Usage.BytesInUse) + spare);
            GC.KeepAlive(garbage);
        });
        thread.Start();
        thread.Join();
    }

    public static void TheCollectorFeelsDeviceMemory(GraftContext gpu)
    {
        if (Type.GetType("Mono.Runtime") != null) return; // Its collector takes no hints.
        int collections = GC.CollectionCount(2);
        for (int made = 0; made < 16 && GC.CollectionCount(2) == collections; made++)
        {
            gpu.CreateArray<byte>(64 * Mebibyte);
            Thread.Sleep(50); // It spaces out the collections that hints cause.
        }
        That(GC.CollectionCount(2) > collections, "a gigabyte of forgotten arrays causes a collection");
    }

    public static void TheFinaliserFreesAHundredThousandArrays(GraftContext gpu)
    {
        var thread = new Thread(() =>
        {
            for (int made = 0; made < 100_000; made++) gpu.CreateArray<byte>(16);
        });
        thread.Start();
        thread.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Equal(gpu.Usage(Usage.BytesInUse), 0);
    }

    public static void ThreadsShareAContextAndKeepTheirOwnErrors(GraftContext gpu) => Parallel.For(0, 32, k =>
    {
        using GraftArray x = gpu.Upload(Enumerable.Repeat(k, 100).ToArray()), total = gpu.Evaluate("sum(x)", new { x });
        Equal(total.ToScalar<int>(), 100 * k);
        Fails(Status.Formula, $"unknown{k}", () => gpu.CreateFormula($"unknown{k}(x)"));
    });

    public static void DevicesAreDescribed(GraftContext gpu)
    {
        Equal(GraftLibrary.Version.Major, 1);
        Equal(GraftLibrary.DeviceName(Device.Cpu), "CPU");
        That(GraftLibrary.DeviceProperty(gpu.Device, DeviceProperty.Processors) > 0, "it has processors");
        Throws<GraftException>("graft_context_create", () => new GraftContext(GraftLibrary.DeviceCount).Dispose());
        Throws<InvalidOperationException>("already loaded", () => GraftLibrary.Load("another.dll"));
    }
}
