using System;
using Graft;

/// <summary>lifetime [PICTURE]: fits a decay to the photons of each pixel, and draws the lifetimes.</summary>
internal static class Lifetime
{
    private const int Side = 128, Bins = 64;

    // A cell whose dye lives 3.2 ns, in a medium where it lives 1.4 ns.
    private const string Scene = "truth[y, x] = norm([y - 60, (x - 70) * 0.8]) < 36 ? 3.2 : 1.4";

    // A Poisson count is the number of random waits that fit into its mean.
    private const string Photons = """
        let left = 0.5 + 60 * exp(-t[k] / truth[y, x])
        let count = 0
        for photon in 0..200 {
          left += log(1 - uniform(1, (y * size(truth, 1) + x) * size(t, 0) + k, photon))
          if left < 0 { break }
          count += 1
        }
        counts[y, x, k] = count
        """;

    private const string Summary = """
        failed = count(status != 0)
        scatter = sqrt(mean(status == 0 ? ((tau - truth) / error)**2 : 0))
        picture = u8(status == 0 ? tau * 64 : 0)
        """;

    public static void Run(string[] args)
    {
        string path = args.Length > 0 ? args[0] : "lifetime.bmp";
        using var gpu = new GraftContext();
        GraftArray t = gpu.CreateArray<float>(Bins), truth = gpu.CreateArray<float>(Side, Side);
        GraftArray counts = gpu.CreateArray<ushort>(Side, Side, Bins);
        gpu.CreateFormula("t[k] = 0.2 * k").Set(new { t }).Run();
        gpu.CreateFormula(Scene).Set(new { truth }).Run();
        gpu.CreateFormula(Photons).Set(new { t, truth, counts }).Run();

        // A parameter is bound to its start: a number, or an array with a value for each fit.
        using Formula model = gpu.CreateFormula("background + height * exp(-t / tau)");
        model.Set(new { t, tau = 2.0, height = counts.Select(2, 0), background = 1.0 });
        using GraftArray table = model.Fit(counts, "tau height background", estimator: Estimator.Poisson);

        const int parameters = 3, first = (int)FitColumn.Parameters;
        using Formula summary = gpu.CreateFormula(Summary);
        summary.Set(new
        {
            truth,
            status = table.Select(2, (int)FitColumn.Status),
            tau = table.Select(2, first),
            error = table.Select(2, first + parameters),
        }).Run();
        GreyBitmap.Write(summary.GetArray("picture"), path);

        double scatter = summary.GetScalar<double>("scatter");
        string verdict = Math.Abs(scatter - 1) < 0.05 ? "match" : "DIFFER from";
        Console.WriteLine($"{summary.GetScalar<long>("failed")} of {Side * Side} fits failed on {gpu.DeviceName}");
        Console.WriteLine($"The errors {verdict} the scatter, which is {scatter:F2} of them. Wrote {path}");
    }
}
