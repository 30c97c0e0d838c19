using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Graft;

/// <summary>frame-loop: corrects a stream of camera frames, with upload, work and download overlapped.</summary>
internal static class FrameLoop
{
    private const int Rows = 1024, Columns = 1280, Frames = 60, Dark = 100;

    public static void Run(string[] _) => RunAsync().GetAwaiter().GetResult();

    private static async Task RunAsync()
    {
        // Each lane has a queue of its own, so one's copies run beside another's formula.
        using Lane first = new(), second = new(), third = new();
        Lane[] lanes = [first, second, third];
        long Allocations() => first.Allocations + second.Allocations + third.Allocations;

        long allocationsAfterFirstRound = 0;
        int right = 0;
        var clock = Stopwatch.StartNew();
        for (int frame = 0; frame < Frames + lanes.Length; frame++)
        {
            Lane lane = lanes[frame % lanes.Length];
            if (frame == lanes.Length) allocationsAfterFirstRound = Allocations();
            if (frame >= lanes.Length && Marshal.ReadByte(await lane.Finish()) == frame - lanes.Length) right++;
            if (frame < Frames) lane.Start(brightness: Dark + 4 * frame);
        }
        Console.WriteLine($"{right} of {Frames} frames right, {Frames / clock.Elapsed.TotalSeconds:F0} a second, " +
                          $"{Allocations() - allocationsAfterFirstRound} allocations in the loop");
    }

    private sealed class Lane : IDisposable
    {
        private readonly GraftContext gpu = new();
        private readonly GraftArray captured, raw, flat, shown;
        private readonly Formula correct;
        private Fence? done;

        public Lane()
        {
            captured = gpu.CreateHostArray<short>(Rows, Columns);
            raw = gpu.CreateArray<short>(Rows, Columns);
            flat = gpu.CreateArray<byte>(Rows, Columns);
            shown = gpu.CreateHostArray<byte>(Rows, Columns);
            correct = gpu.CreateFormula("flat = (raw - dark) * gain").Set(new { flat, raw, dark = Dark, gain = 0.25 });
            correct.Prepare();
        }

        public long Allocations => gpu.Usage(Usage.Allocations);

        public void Start(int brightness)
        {
            Capture(captured.Map(), (short)brightness);
            captured.CopyTo(raw);
            correct.Run();
            flat.CopyTo(shown);
            done = gpu.CreateFence();
        }

        /// <summary>Gives the address of the corrected pixels.</summary>
        public async Task<IntPtr> Finish()
        {
            using (done) await done!;
            return shown.Map();
        }

        public void Dispose() => gpu.Dispose();

        // A camera's driver would write here.
        private static unsafe void Capture(IntPtr pixels, short brightness)
        {
            for (int at = 0; at < Rows * Columns; at++) ((short*)pixels)[at] = brightness;
        }
    }
}
