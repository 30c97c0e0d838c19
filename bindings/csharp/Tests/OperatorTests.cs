using System;
using System.Numerics;
using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class OperatorTests
{
    public static void NumbersAreWeaklyTyped(GraftContext gpu)
    {
        GraftArray pixels = gpu.Upload(new byte[] { 10, 200, 250 }), reals = gpu.Upload(new float[] { -4, 9, 1 });
        Same<byte>((pixels + 10).ToArray<byte>(), [20, 210, 4]);
        Same<byte>((pixels - (byte)20 + (short)1 + 1U + 1L).ToArray<byte>(), [249, 183, 233]);
        Same((1 - reals * 0.5f).ToArray<float>(), [3, -3.5f, 0.5f]);
        Same((pixels / 4).ToArray<double>(), [2.5, 50, 62.5]);
        Same((-reals % 4 + pixels).ToArray<float>(), [10, 203, 253]);
        Same<byte>((~pixels >> 1).ToArray<byte>(), [122, 27, 2]);
        Same<ulong>((pixels.AsType(ElementType.U64) + (ulong.MaxValue - 9)).ToArray<ulong>(), [0, 190, 240]);
        Equal((reals * Complex.ImaginaryOne).Type, ElementType.C64);
    }

    public static void ComparisonsGiveMasks(GraftContext gpu)
    {
        GraftArray a = gpu.Upload(new float[] { -4, 9, 1 });
        Same(GraftMath.Where(a > 0 & a.NotEqual(1), a.Abs().Sqrt(), -1).ToArray<float>(), [-1, 3, -1]);
        Same(a.Equal(9).LogicalNot().ToArray<bool>(), [true, false, true]);
        Equal((a.AsType(ElementType.I8) < 1000).All().ToScalar<bool>(), true);
        That(a != a + 0, "!= compares references");
        Equal(a.Maximum(2, output: a), a);
        Same(a.ToArray<float>(), [2, 9, 2]);
    }

    public static void ReductionsTakeAxes(GraftContext gpu)
    {
        GraftArray a = gpu.Upload(new float[,] { { 1, 3 }, { 10, 20 } });
        Same(((a - a.Mean(1, keepAxes: true)) / a.Std(1, keepAxes: true)).ToArray<float>(), [-1, 1, -1, 1]);
        Same(((a[0] - a[0].Mean()) / a[0].Std()).ToArray<float>(), [-1, 1]);
        Same(a.Var(-1, correction: 1).ToArray<float>(), [2, 50]);
        Same(a.Max([0, 1], keepAxes: true).Shape, [1, 1]);
        Equal(a.ArgMax().ToScalar<long>(), 3);
        Equal(a.AsType(ElementType.U8).Sum().Type, ElementType.U64);
    }

    public static void WrongOperandsAreNamed(GraftContext gpu)
    {
        GraftArray pixels = gpu.Upload(new byte[] { 1 });
        Fails(Status.Argument, "outside the range of u8", () => _ = pixels + 256);
        Fails(Status.Type, "does not go into out's u8", () => pixels.Multiply(0.5, pixels));
        Fails(Status.Argument, "must be an array", () => GraftMath.Add(1, 2));
        Throws<ArgumentNullException>("operand", () => _ = pixels + (GraftArray)null!);
    }
}
