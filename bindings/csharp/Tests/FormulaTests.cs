using System;
using System.Collections.Generic;
using System.Numerics;
using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class FormulaTests
{
    public static void NamesAreBoundFromObjectsAndDictionaries(GraftContext gpu)
    {
        GraftArray raw = gpu.Upload(new byte[] { 10, 20, 250 });
        Same(gpu.Evaluate("(raw - dark) * gain", new { raw, dark = 12, gain = 1.5 }).ToArray<float>(), [-3, 12, 357]);
        var values = new Dictionary<string, object> { ["x"] = gpu.Upload(new[] { 2.0 }), ["z"] = Complex.ImaginaryOne };
        Equal(gpu.Evaluate("x * z", values).ToScalar<Complex>(), new Complex(0, 2));
        GraftArray far = gpu.Evaluate("raw + big", new { raw, big = 1L << 40 }, gpu.CreateArray<long>(3));
        Equal(far[0].ToScalar<long>(), (1L << 40) + 10);
    }

    public static void AKeptFormulaRunsWithNewValues(GraftContext gpu)
    {
        using Formula formula = gpu.CreateFormula("total = sum(x * k)  # größer\nhighest = amax(x * k)");
        Same(formula.Inputs, ["x", "k"]);
        Same(formula.Outputs, ["total", "highest"]);
        formula.Set("x", gpu.Upload(new[] { 1, 2, 3 }));
        for (int k = 1; k < 4; k++)
        {
            formula.Set("k", k).Run();
            Equal(formula.GetScalar<int>("total"), 6 * k);
            Equal(formula.GetScalar<double>("highest"), 3.0 * k);
        }
    }

    public static void ApplyTakesArraysInOrder(GraftContext gpu)
    {
        GraftArray difference = gpu.CreateFormula("a - b").Apply([gpu.Upload(new[] { 5f }), gpu.Upload(new[] { 2f })]);
        Equal(difference.ToScalar<float>(), 3f);
    }

    public static void AFormulaWarnsAndExplains(GraftContext gpu)
    {
        using Formula formula = gpu.CreateFormula("out = b * 2\n+ 1\nbits = b | 256");
        Equal(formula.Warnings.Length, 1);
        Equal(formula.Set("b", gpu.Upload(new byte[] { 1 })).Explain().Contains("bits: u8 output"), true);
        Equal(formula.Warnings[1].StartsWith("line 3, column 1: bits is made as u8", StringComparison.Ordinal), true);
        Equal(gpu.CreateFormula("b + 1").Warnings.Length, 0);
    }

    public static void MistakesAreNamed(GraftContext gpu)
    {
        GraftArray x = gpu.CreateArray<float>(1);
        Fails(Status.Formula, "line 1, column 1", () => gpu.CreateFormula("max(1, 2, 3)"));
        Fails(Status.Formula, "gain", () => gpu.Evaluate("x * gain", new { x }));
        Throws<ArgumentException>("a, b", () => gpu.Evaluate("a = x; b = x", new { x }));
        Throws<ArgumentException>("GraftContext.Upload", () => gpu.Evaluate("x", new { x = new float[1] }));
        Throws<ArgumentException>("its name", () => gpu.Evaluate("x", x));
        Throws<ArgumentException>("zero character", () => gpu.CreateFormula("x\0 + 1"));
    }
}
