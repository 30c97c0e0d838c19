// dotnet run --project examples/csharp --framework net8.0 -- NAME [ARGUMENT...]
using System;
using System.Collections.Generic;
using System.Linq;
using Graft;

var examples = new Dictionary<string, Action<string[]>>(StringComparer.OrdinalIgnoreCase)
{
    ["coins"] = Coins.Run,
    ["frame-loop"] = FrameLoop.Run,
    ["gauging"] = Gauging.Run,
    ["inspection"] = Inspection.Run,
    ["lifetime"] = Lifetime.Run,
    ["option-pricing"] = OptionPricing.Run,
    ["vector-add"] = VectorAdd.Run,
    ["vibration-monitor"] = VibrationMonitor.Run,
};

if (args.Length == 0 || !examples.TryGetValue(args[0], out Action<string[]>? run))
{
    Console.Error.WriteLine($"Name an example: {string.Join(", ", examples.Keys)}");
    return 2;
}
try
{
    run(args.Skip(1).ToArray());
    return 0;
}
catch (Exception error) when (error is GraftException or ArgumentException or System.IO.IOException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}
