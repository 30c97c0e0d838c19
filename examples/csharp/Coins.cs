using System;
using Graft;

/// <summary>coins PHOTOGRAPH.bmp MASK.bmp: evens out the lighting, and counts the coins.</summary>
internal static class Coins
{
    public static void Run(string[] args)
    {
        if (args.Length != 2) throw new ArgumentException("Give the paths of the photograph and of the mask to write");
        using var gpu = new GraftContext(); // Disposing of it frees every array below.

        GraftArray raw = GreyBitmap.Read(gpu, args[0]);
        GraftArray lighting = raw.Open(101); // No coin is as wide as this window, so only the table is left.
        GraftArray flat = gpu.Evaluate("u8(raw - lighting)", new { raw, lighting });
        GraftArray level = flat.Otsu();
        GraftArray mask = gpu.Evaluate("u8(255 * (flat > level))", new { flat, level }).Median(9);
        mask.Label(out long count);
        double covered = gpu.Evaluate("mean(mask > 0)", new { mask }).ToScalar<double>();
        GreyBitmap.Write(mask, args[1]);

        Console.WriteLine($"Device: {gpu.DeviceName}");
        Console.WriteLine($"Threshold {level.ToScalar<int>()}: {count} coins cover {100 * covered:F0}% of the picture");
    }
}
