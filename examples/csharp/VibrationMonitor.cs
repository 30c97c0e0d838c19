using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Graft;

/// <summary>vibration-monitor [RECORD REPORT]: watches 64 accelerometers for the knocks of a damaged bearing.
/// RECORD is a file of interleaved 16-bit samples; without one, a machine is simulated. REPORT gets the envelope
/// spectra as 32-bit floats, and then a (sample, channel) pair of 32-bit integers for each alarm.</summary>
internal sealed class VibrationMonitor : IDisposable
{
    private const int Channels = 64, Block = 8192, Factor = 8, Segment = 512, Overlap = Segment / 2;
    private const int SlowBlock = Block / Factor, Bins = Segment / 2 + 1, MostAlarms = SlowBlock * Channels / 2;
    private const double Rate = 51_200, SlowRate = Rate / Factor, FireLevel = 900, ArmLevel = 500;
    private const int Holdoff = 64;

    private readonly GraftContext gpu = new();
    private readonly double[] bandPass, lowPass;
    private readonly GraftArray bandState, history, triggerState;
    private readonly GraftArray raw, band, recent, envelope, window, spectra, total, fired, places, count;
    private readonly Formula accumulate;
    private long blocks, segments;

    public struct Alarm
    {
        public long Sample, Channel;
    }

    public VibrationMonitor()
    {
        // The knocks ring the housing, between 4 and 8 kHz.
        bandPass = gpu.SignalButter(4, [4000, 8000], Band.Bandpass, Rate).ToArray<double>();
        lowPass = gpu.SignalFirwin(20 * Factor + 1, [0.8 * SlowRate / 2], rate: Rate).ToArray<double>();
        window = gpu.Window(WindowFunction.Hann, Segment);

        bandState = Zeros<double>(bandPass.Length / 6, 2, Channels);
        history = Zeros<float>(lowPass.Length - 1, Channels);
        triggerState = Zeros<long>(2, Channels);
        total = Zeros<float>(Bins, Channels);

        raw = gpu.CreateArray<short>(Block, Channels);
        band = gpu.CreateArray<float>(Block, Channels);
        recent = gpu.CreateArray<float>(Overlap + SlowBlock, Channels);
        envelope = recent.Slice(0, Overlap, SlowBlock);
        spectra = gpu.CreateArray<float>(Bins, Channels);
        fired = gpu.CreateArray<bool>(SlowBlock, Channels);
        places = gpu.CreateArray<long>(2, MostAlarms);
        count = gpu.CreateArray<long>();
        accumulate = gpu.CreateFormula("total = total + spectra * segments").Set(new { total, spectra });
    }

    public static void Run(string[] args)
    {
        if (args.Length is not (0 or 2)) throw new ArgumentException("Give a record and a report, or neither");
        using var monitor = new VibrationMonitor();
        var alarms = new List<Alarm>();
        foreach (short[] block in args.Length == 0 ? Simulated() : Recorded(args[0])) alarms.AddRange(monitor.Take(block));
        float[,] power = monitor.EnvelopeSpectra();

        foreach (var channel in alarms.GroupBy(alarm => alarm.Channel).OrderBy(group => group.Key))
        {
            int strongest = Enumerable.Range(2, Bins - 2).OrderByDescending(bin => power[bin, channel.Key]).First();
            Console.WriteLine($"Channel {channel.Key} knocked {channel.Count()} times, at {strongest * SlowRate / Segment} Hz");
        }
        if (args.Length == 0) return;
        using var report = new BinaryWriter(File.Create(args[1]));
        foreach (float value in power) report.Write(value);
        foreach (Alarm alarm in alarms)
        {
            report.Write((int)alarm.Sample);
            report.Write((int)alarm.Channel);
        }
    }

    /// <summary>Takes the next block, and gives its alarms, counted in samples of the envelope.</summary>
    public Alarm[] Take(short[] block)
    {
        raw.Upload(block);
        raw.SignalSosfilt(bandPass, axis: 0, bandState, output: band);
        band.Abs(output: band);
        band.SignalResampleBlock(history, lowPass, up: 1, down: Factor, axis: 0, output: envelope);
        envelope.SignalTrigger(FireLevel, ArmLevel, Holdoff, axis: 0, triggerState, output: fired);
        fired.NonzeroFixed(MostAlarms, count, output: places);
        AddSpectra();

        long first = blocks++ * SlowBlock;
        using GraftArray found = places.Slice(1, 0, count.ToScalar<long>());
        long[,] at = found.ToArray2D<long>();
        return Enumerable.Range(0, at.GetLength(1)).Select(k => new Alarm { Sample = first + at[0, k], Channel = at[1, k] }).ToArray();
    }

    /// <summary>Welch's estimate over all the blocks so far, as (frequency, channel).</summary>
    public float[,] EnvelopeSpectra()
    {
        using GraftArray mean = total / Math.Max(segments, 1);
        return mean.ToArray2D<float>();
    }

    public void Dispose() => gpu.Dispose();

    // The end of the last block is kept, so that a segment also lies across each seam.
    private void AddSpectra()
    {
        GraftArray samples = blocks == 0 ? envelope : recent;
        long added = samples.Shape[0] / Overlap - 1;
        samples.SignalWelch(window, SlowRate, axis: 0, Overlap, output: spectra);
        accumulate.Set("segments", added).Run();
        segments += added;
        using GraftArray end = recent.Slice(0, SlowBlock, Overlap), start = recent.Slice(0, 0, Overlap);
        end.CopyTo(start);
    }

    private GraftArray Zeros<T>(params long[] shape) where T : unmanaged
    {
        GraftArray array = gpu.CreateArray<T>(shape);
        array.Fill(0);
        return array;
    }

    private static IEnumerable<short[]> Recorded(string path)
    {
        using var file = new BinaryReader(File.OpenRead(path));
        var block = new short[Block * Channels];
        while (file.ReadBytes(sizeof(short) * block.Length) is { Length: > 0 } bytes)
        {
            if (bytes.Length < sizeof(short) * block.Length) throw new IOException("The record ends inside a block");
            Buffer.BlockCopy(bytes, 0, block, 0, bytes.Length);
            yield return block;
        }
    }

    // Every channel has hum and noise, and one has a knock 50 times a second.
    private static IEnumerable<short[]> Simulated()
    {
        var random = new Random(1);
        var block = new short[Block * Channels];
        for (int t = 0; t < 6 * Block; t++)
        {
            double hum = 6000 * Math.Sin(2 * Math.PI * 100 * t / Rate), since = (t + 512) % 1024 / Rate;
            double knock = 5000 * Math.Exp(-since / 0.002) * Math.Sin(2 * Math.PI * 6000 * since);
            for (int channel = 0; channel < Channels; channel++)
            {
                block[t % Block * Channels + channel] = (short)(hum + random.Next(-300, 300) + (channel == 17 ? knock : 0));
            }
            if ((t + 1) % Block == 0) yield return block;
        }
    }
}
