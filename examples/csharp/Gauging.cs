using System;
using System.IO;
using System.Linq;
using Graft;

/// <summary>
/// gauging [OVERLAY.bmp]: finds a bracket at any angle in a packed 12-bit frame, measures its width and its bore, looks
/// for stains, and draws what it saw. The camera is simulated, so the truth is known.
/// </summary>
internal sealed class Gauging
{
    private const int Rows = 3000, Columns = 4096, Shrink = 4;
    private const double NominalWidth = 140, NominalBore = 90, Tolerance = 0.25, CaliperWidth = 6;

    // An L with a bore, on a patterned belt. y and x are counted from the part's centre.
    private const string Scene = """
        precision f32
        let cosine = cos(radians(angle)); let sine = sin(radians(angle))
        let y = cosine * (i - row) + sine * (j - column); let x = cosine * (j - column) - sine * (i - row)
        let level = 800 + clutter * sign(sin(i / 31 + 3 * sin(j / 97)) * sin(j / 43 + 2 * sin(i / 71)))
        if max(abs(y), abs(x)) < 220 {
          let covered = f32(0)
          for k in 0..64 {
            let v = y + (cosine * (k // 8 - 3.5) + sine * (k % 8 - 3.5)) / 8
            let u = x + (cosine * (k % 8 - 3.5) - sine * (k // 8 - 3.5)) / 8
            let body = min(max(abs(v - 60) - width / 2, abs(u) - 190), max(abs(v + 40) - 90, abs(u + 130) - 60))
            covered += clamp(0.5 - 8 * max(body, bore / 2 - hypot(v - 60, u - 110)), 0, 1) / 64
          }
          level += (where(hypot(y - 40, x + 60) < stain, 1200, 3200) - level) * covered
        }
        out[i, j] = level * (1 - j / 16384) + 32 * normalf(1, i, j)
        """;

    private readonly GraftContext gpu;
    private readonly ShapeModel model;
    private readonly GraftArray raw, region, starts, ends, screen, report, frameToScreen;
    private readonly Pipeline pipeline;

    private Gauging(GraftContext context)
    {
        gpu = context;
        model = Photograph([150, 210, 0, NominalWidth, NominalBore, 0], 301, 421, 0).CreateShapeModel();
        raw = gpu.Upload(new byte[Rows * Columns * 3 / 2]);
        region = gpu.Upload(new double[,] { { -120, -180 }, { -120, -80 }, { 0, -80 }, { 0, 50 }, { 120, 50 }, { 120, -180 } });
        starts = CaliperEnds(-8);
        ends = CaliperEnds(8);
        screen = gpu.CreateArray<byte>(Rows / Shrink, Columns / Shrink, 3);
        report = gpu.CreateArray<double>(9);
        frameToScreen = gpu.Upload(new[] { 0.5 / Shrink - 0.5, 0.5 / Shrink - 0.5, 0, 1.0 / Shrink, 1 });
        pipeline = gpu.Record(Measure);
    }

    public static void Run(string[] arguments)
    {
        using var gpu = new GraftContext();
        var station = new Gauging(gpu);
        double[][] parts = // row, column, angle, width, bore, and a stain's radius
            [[1200.3, 2900.7, 37.2, 140.05, 90.1, 0], [2400.6, 700.2, -112.5, 140, 90.6, 0], [800.1, 1500.4, 161, 139.9, 90, 9]];
        double worst = 0;
        foreach (double[] part in parts)
        {
            double[] seen = station.Inspect(station.CameraFrame(part));
            Console.WriteLine($"{(seen[8] != 0 ? "pass" : "FAIL")} at ({seen[0]:F3}, {seen[1]:F3}), {seen[2]:F3} degrees: " +
                $"width {seen[5]:F3}, bore {seen[6]:F3}, {seen[7]} stain(s)");
            double[] errors = [seen[0] - part[0], seen[1] - part[1], seen[5] - part[3], seen[6] - part[4]];
            worst = errors.Select(Math.Abs).Aggregate(worst, Math.Max);
        }
        if (arguments.Length > 0) File.WriteAllBytes(arguments[0], station.screen.ToBitmapStream().ToArray());
        Console.WriteLine($"Places and sizes are {(worst < 0.03 ? "within" : "NOT within")} 0.03 pixel of the truth");
    }

    // Gives the pose's five values, the width, the bore, the stains and whether it passes. That is the only wait.
    private double[] Inspect(byte[] frame)
    {
        raw.Upload(frame);
        pipeline.Run();
        return report.ToArray<double>();
    }

    private GraftArray Photograph(double[] part, int height, int width, double clutter) => gpu.Evaluate(
        Scene,
        new { row = part[0], column = part[1], angle = part[2], width = part[3], bore = part[4], stain = part[5], clutter },
        gpu.CreateArray<ushort>(height, width));

    private byte[] CameraFrame(double[] part) => gpu.Evaluate(
        "let pair = a[i, 2 * j] | i32(a[i, 2 * j + 1]) << 12; out[i, j, k] = pair >> 8 * k & 255",
        new { a = Photograph(part, Rows, Columns, 400) },
        gpu.CreateArray<byte>(Rows, Columns / 2, 3)).ToArray<byte>();

    // 16 calipers on each side of the long arm, and 32 around the bore.
    private GraftArray CaliperEnds(double reach) => gpu.Evaluate(
        """
        let turn = k * pi() / 16; let radius = bore / 2 + reach
        let on_side = [60 + where(k < 16, -1, 1) * (width / 2 + reach), k % 16 * 14 - 40]
        out[k, :] = where(k < 32, on_side, [60 + radius * sin(turn), 110 + radius * cos(turn)])
        """,
        new { reach, width = NominalWidth, bore = NominalBore },
        gpu.CreateArray<double>(64, 2));

    private void Measure()
    {
        GraftArray grey = raw.Unpack(CameraFormat.BayerRg12p, Rows, Columns).Demosaic(Bayer.Rggb, Colour.Grey);
        GraftArray pose = model.Find(grey)[0];
        GraftArray edges = grey.Calipers(starts, ends, CaliperWidth, minContrast: 400, pose: pose);
        GraftArray sides = edges.Slice(0, 0, 32).Reshape(2, 16, 3).FitLine();
        GraftArray circle = edges.Slice(0, 32, 32).FitCircle();

        GraftArray inside = gpu.CreateArray<byte>(Rows, Columns), stains = gpu.CreateArray<long>();
        inside.Fill(0);
        inside.Draw(region, Figure.Polygon, [1], 0, pose);
        GraftArray blobs = gpu.Evaluate("inside && grey < 1800", new { inside, grey }).LabelFixed(stains).Blobs(16);

        // A caliper's width and the blur cut across the bore's curve, by a known amount.
        double cut = (CaliperWidth * CaliperWidth + 8) / 12;
        gpu.Evaluate(
            """
            let gap = sides[1, :] - sides[0, :]; let turn = radians(sides[0, 2])
            let width = abs(gap[0] * cos(turn) + gap[1] * sin(turn)); let bore = 2 * circle[2] + cut / circle[2]
            let passes = abs(width - NominalWidth) < Tolerance && abs(bore - NominalBore) < Tolerance && stains == 0
            let own = [width, bore, stains, passes]
            out[k] = where(k < 5, pose[k], own[k - 5])
            """,
            new { pose, sides, circle, stains, cut, NominalWidth, NominalBore, Tolerance },
            report);

        // A pose with a scale carries shapes from the frame, or from the part, to the screen.
        GraftArray part = gpu.Evaluate(
            "out[k] = where(k < 2, (pose[k] + 0.5) / Shrink - 0.5, pose[k] / where(k == 3, Shrink, 1))",
            new { pose, Shrink },
            gpu.CreateArray<double>(5));
        grey.Render(Rows / Shrink, Columns / Shrink, [0, 4095], output: screen);
        screen.Draw(region, Figure.Polygon, [255, 120, 0], pose: part);
        screen.Draw(GraftLibrary.Concatenate([starts, ends], 1), Figure.Line, [0, 200, 255], pose: part);
        screen.Draw(circle, Figure.Circle, [0, 200, 0], pose: frameToScreen);
        screen.Draw(blobs.Slice(1, 1, 4), Figure.Box, [0, 0, 255], pose: frameToScreen);
    }
}
