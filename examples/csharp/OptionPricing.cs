using System;
using Graft;

/// <summary>option-pricing [PATHS]: prices two calls by Monte Carlo, one path of 252 steps per element.</summary>
internal static class OptionPricing
{
    private const string Paths = """
        let x = log(spot)
        let total = 0.0
        for t in 0..steps {
          x = x + drift + shock * normal(seed, p, t)
          total = total + x
        }
        european[p] = discount * max(exp(x) - strike, 0)
        asian[p] = discount * max(exp(total / steps) - strike, 0)   # on the geometric mean
        """;

    public static void Run(string[] args)
    {
        const double spot = 100, strike = 100, rate = 0.05, volatility = 0.2, years = 1;
        const int steps = 252;
        long paths = 1_000_000;
        if (args.Length > 0 && (!long.TryParse(args[0], out paths) || paths < 2))
        {
            throw new ArgumentException("The number of paths must be 2 or more");
        }

        using var gpu = new GraftContext();
        GraftArray european = gpu.CreateArray<double>(paths), asian = gpu.CreateArray<double>(paths);
        gpu.CreateFormula(Paths).Set(new
        {
            spot, strike, steps, european, asian,
            seed = 1,
            drift = (rate - volatility * volatility / 2) * years / steps,
            shock = volatility * Math.Sqrt(years / steps),
            discount = Math.Exp(-rate * years),
        }).Run();

        Console.WriteLine($"{paths} paths on {gpu.DeviceName}");
        Report("European", european, exact: 10.450584);
        Report("Asian", asian, exact: 5.565509);
    }

    private static void Report(string name, GraftArray payoff, double exact)
    {
        using Formula moments = payoff.Context.CreateFormula("price = mean(payoff); variance = var(payoff)");
        moments.Set("payoff", payoff).Run();
        double price = moments.GetScalar<double>("price");
        double error = Math.Sqrt(moments.GetScalar<double>("variance") / (payoff.Length - 1));
        string verdict = Math.Abs(price - exact) <= 4 * error ? "agrees with" : "DIFFERS from";
        Console.WriteLine($"{name} call: {price:F4} +- {error:F4}, which {verdict} the exact {exact}");
    }
}
