using System;
using System.Linq;
using System.Numerics;
using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class ArrayTests
{
    public static void EveryTypeComesBackAsItWent(GraftContext gpu)
    {
        void RoundTrip<T>(ElementType type, params T[] values) where T : unmanaged
        {
            using GraftArray array = gpu.Upload(values);
            Equal(array.Type, type);
            Same(array.ToArray<T>(), values);
        }

        RoundTrip(ElementType.Bool, true, false, true);
        RoundTrip<byte>(ElementType.U8, 0, 255);
        RoundTrip<sbyte>(ElementType.I8, -128, 127);
        RoundTrip<ushort>(ElementType.U16, 1, ushort.MaxValue);
        RoundTrip<short>(ElementType.I16, short.MinValue, 1);
        RoundTrip(ElementType.U32, 1u, uint.MaxValue);
        RoundTrip(ElementType.I32, int.MinValue, 1);
        RoundTrip(ElementType.U64, 1ul, ulong.MaxValue);
        RoundTrip(ElementType.I64, long.MinValue, 1);
        RoundTrip(ElementType.F32, 0.1f, float.NaN);
        RoundTrip(ElementType.F64, 0.1, double.NegativeInfinity);
        RoundTrip(ElementType.C64, new ComplexF(1, 2), new ComplexF(3, -4));
        RoundTrip(ElementType.C128, new Complex(1, 2), new Complex(3, -4));
        RoundTrip<float>(ElementType.F32);
    }

    public static void HalvesComeAsTheFrameworkHasThem(GraftContext gpu)
    {
        GraftArray halves = gpu.Upload(new[] { 1, -2.5, 1e6 }).Convert(ElementType.F16);
#if NET
        Same(halves.ToArray<Half>(), [(Half)1, (Half)(-2.5), Half.PositiveInfinity]);
        halves.Upload(new[] { (Half)0.5, (Half)2, Half.MaxValue });
#else
        Same<ushort>(halves.ToArray<ushort>(), [0x3C00, 0xC100, 0x7C00]);
        halves.Upload(new ushort[] { 0x3800, 0x4000, 0x7BFF });
#endif
        Same(halves.Convert(ElementType.F32).ToArray<float>(), [0.5f, 2, 65504]);
    }

    public static void ViewsShareTheirArray(GraftContext gpu)
    {
        GraftArray matrix = gpu.Upload(new[,] { { 1, 2, 3 }, { 4, 5, 6 } });
        Equal(matrix.ToString(), "I32 (2, 3)");
        Same(matrix.Transpose().Strides, [4, 12]);
        Equal(matrix.Transpose().ToArray2D<int>()[2, 0], 3);
        Same(matrix.Slice(1, 2, 2, step: -2).ToArray<int>(), [3, 1, 6, 4]);
        Same(matrix.Reshape(-1, 2).Shape, [3, 2]);
        GraftArray row = matrix[1];
        row.Fill(9);
        Same(matrix.ToArray<int>(), [1, 2, 3, 9, 9, 9]);
        matrix.Dispose();
        Same(row.ToArray<int>(), [9, 9, 9]);
    }

    public static void ARoutineWritesTheGivenOutput(GraftContext gpu)
    {
        GraftArray values = gpu.Upload(new[] { -1.0, 2.5, 300 }), bytes = gpu.CreateArray<byte>(3);
        That(ReferenceEquals(values.Convert(ElementType.U8, output: bytes), bytes), "it returns its output");
        Same<byte>(bytes.ToArray<byte>(), [0, 2, 255]);
        Equal(values[1].ToScalar<float>(), 2.5f);
    }

    public static void WrongDataIsRefusedAndChangesNothing(GraftContext gpu)
    {
        GraftArray array = gpu.Upload(new float[] { 1, 2, 3, 4, 5, 6 }, 2, 3);
        Fails(Status.Type, "use Single", () => array.Upload(new int[6]));
        Fails(Status.Type, "use Single", () => array.ToArray<double>());
        Fails(Status.Type, "String is not an element type", () => gpu.Upload(new[] { "text" }));
        Fails(Status.Shape, "(3, 2)", () => array.Upload(new float[3, 2]));
        Fails(Status.Buffer, "20 bytes", () => array.Upload(new float[5]));
        Fails(Status.Shape, "not one element", () => array.ToScalar<float>());
        Throws<ArgumentNullException>("destination", () => array.CopyTo(null!));
        Same(array.ToArray<float>(), [1, 2, 3, 4, 5, 6]);
    }

    public static unsafe void ABottomUpBitmapKeepsItsPadding(GraftContext gpu)
    {
        byte[] bitmap = [4, 5, 6, 99, 1, 2, 3];
        GraftArray image = gpu.CreateArray<byte>(2, 3);
        fixed (byte* lowest = bitmap)
        {
            var topRow = (IntPtr)(lowest + 4);
            image.UploadRows(topRow, -4);
            Same<byte>(image.ToArray<byte>(), [1, 2, 3, 4, 5, 6]);
            gpu.Evaluate("image * 2", new { image }, image).DownloadRows(topRow, -4);
            Fails(Status.Shape, "has 3 bytes", () => image.UploadRows(topRow, 2));
        }
        Same<byte>(bitmap, [8, 10, 12, 99, 2, 4, 6]);
    }

#if NETFRAMEWORK
    public static unsafe void LockedBitmapDataGivesItsOwnShape(GraftContext gpu)
    {
        byte[] pixels = [1, 2, 3, 99, 4, 5, 6, 99];
        fixed (byte* first = pixels)
        {
            var locked = new System.Drawing.Imaging.BitmapData
            {
                Width = 1, Height = 2, Stride = 4, Scan0 = (IntPtr)first,
                PixelFormat = System.Drawing.Imaging.PixelFormat.Format24bppRgb,
            };
            GraftArray image = gpu.Upload(locked);
            Equal(image.ToString(), "U8 (2, 1, 3)");
            image.Slice(2, 2, 3, step: -1).Download(locked);
            Fails(Status.Shape, "(2, 1, 3)", () => gpu.CreateArray<byte>(3, 1, 3).Download(locked));
        }
        Same<byte>(pixels, [3, 2, 1, 99, 6, 5, 4, 99]);
    }
#else
    public static void SpansMoveDataAndCoverHostArrays(GraftContext gpu)
    {
        GraftArray array = gpu.CreateArray<int>(2, 2), host = gpu.CreateHostArray<int>(2, 2);
        int[] data = [0, 1, 2, 3, 4, 5];
        array.Upload(data.AsSpan(2));
        array.Download(data.AsSpan(0, 4));
        Same(data, [2, 3, 4, 5, 4, 5]);
        array.CopyTo(host);
        gpu.Wait();
        Same(host[1].AsSpan<int>().ToArray(), [4, 5]);
        Fails(Status.Shape, "not packed", () => host.Transpose().AsSpan<int>());
    }
#endif

    public static async System.Threading.Tasks.Task AFenceIsAwaitedAfterBackgroundCopies(GraftContext gpu)
    {
        const int count = 1 << 20;
        GraftArray host = gpu.CreateHostArray<int>(count), x = gpu.CreateArray<int>(count);
        host.Upload(Enumerable.Range(0, count).ToArray());
        Fence start = gpu.CreateFence();
        host.CopyTo(x);
        gpu.Evaluate("3 * x", new { x }, x).CopyTo(host);
        Fence end = gpu.CreateFence();
        await end;
        That(end.Poll() && end.Wait(0) && start.Elapsed(end) > 0, "the fence has passed");
        Equal(System.Runtime.InteropServices.Marshal.ReadInt32(host.Map(), 4 * (count - 1)), 3 * (count - 1));
    }
}
