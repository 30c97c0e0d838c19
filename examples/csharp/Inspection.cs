using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Graft;

/// <summary>inspection PICTURE.bmp MARKED.bmp: finds the defects planted in a picture, and frames them.</summary>
internal static class Inspection
{
    private const int Rows = 2048, Columns = 2448, Dark = 12, MostDefects = 256;
    private const int PatternRow = 760, PatternColumn = 1230, PatternSide = 128;

    // Otsu's method splits even a good part's noise in two, so the threshold has a floor.
    private const int LeastContrast = 25;

    // Ellipses: row, column, half the height, half the width, change of grey.
    private static readonly float[,] Planted =
    {
        { 330, 1010, 14, 14, -55 }, { 560, 1850, 3, 90, 55 }, { 850, 310, 6, 6, -55 },
        { 1330, 1370, 70, 3, -55 }, { 1560, 690, 12, 24, 55 }, { 1790, 2240, 9, 5, -55 },
    };

    public static void Run(string[] args)
    {
        if (args.Length != 2) throw new ArgumentException("Give an 8-bit grey PICTURE.bmp, and the MARKED.bmp to write");
        using var gpu = new GraftContext();
        var recipe = new Recipe(gpu, GreyBitmap.Read(gpu, args[0]));
        byte[] bitmap = Photograph(gpu, recipe, rowShift: 7.3, columnShift: -11.6);

        var inspector = new Inspector(gpu, recipe);
        inspector.Inspect(bitmap);
        var clock = Stopwatch.StartNew();
        double[,] defects = inspector.Inspect(bitmap);
        Console.WriteLine($"A frame of {Rows} x {Columns} takes {clock.Elapsed.TotalMilliseconds:F2} ms on {gpu.DeviceName}.");

        int count = defects.GetLength(0), found = 0;
        for (int blob = 0; blob < count; blob++)
        {
            double Get(BlobColumn column) => defects[blob, (int)column];
            Console.WriteLine($"({Get(BlobColumn.Row),6:F1}, {Get(BlobColumn.Column),6:F1}): {Get(BlobColumn.Area),3} pixels " +
                              $"in {Get(BlobColumn.Height)} x {Get(BlobColumn.Width)}, mean grey {Get(BlobColumn.Mean):F1}");
            found += Enumerable.Range(0, Planted.GetLength(0)).Count(planted =>
                Math.Abs(Get(BlobColumn.Row) - Planted[planted, 0]) < 1 && Math.Abs(Get(BlobColumn.Column) - Planted[planted, 1]) < 1);
        }
        GreyBitmap.Write(Mark(gpu, inspector.Aligned, defects), args[1]);
        Console.WriteLine($"Found {found} of {Planted.GetLength(0)} planted defects, and {count - found} others.");
        if (found != Planted.GetLength(0) || count != found) throw new IOException("The defects are not those that were planted");
    }

    private static GraftArray Image<T>(GraftContext gpu) where T : unmanaged => gpu.CreateArray<T>(Rows, Columns);

    /// <summary>What a line is taught before it runs.</summary>
    private sealed class Recipe
    {
        public Recipe(GraftContext gpu, GraftArray picture)
        {
            Golden = Image<byte>(gpu);
            Gain = Image<float>(gpu);
            Care = Image<bool>(gpu);
            gpu.CreateFormula("""
                let down = y / size(picture, 0) - 0.5; let across = x / size(picture, 1) - 0.5
                golden[y, x] = 60 + picture[y, x] / 2
                gain[y, x] = 1.1 + down**2 + across**2
                care[y, x] = max(abs(down), abs(across)) < 0.48
                """)
                .Set(new { picture = picture.Resize(Rows, Columns, Interpolation.Cubic), golden = Golden, gain = Gain, care = Care })
                .Run();
        }

        /// <summary>A good part, evenly lit.</summary>
        public GraftArray Golden { get; }

        /// <summary>Undoes the uneven lighting.</summary>
        public GraftArray Gain { get; }

        /// <summary>Where a difference from the golden image counts.</summary>
        public GraftArray Care { get; }
    }

    /// <summary>A frame is one upload, one run of the recorded steps, and one download of the table.</summary>
    private sealed class Inspector
    {
        private readonly GraftArray raw;
        private readonly Pipeline pipeline;

        public Inspector(GraftContext gpu, Recipe recipe)
        {
            raw = recipe.Golden.Convert(ElementType.U8);
            GraftArray pattern = recipe.Golden.Slice(0, PatternRow, PatternSide).Slice(1, PatternColumn, PatternSide);
            pipeline = gpu.Record(() =>
            {
                GraftArray flat = gpu.Evaluate("u8((raw - dark) * gain)", new { raw, dark = Dark, gain = recipe.Gain });
                GraftArray matrix = gpu.Evaluate(
                    "matrix[:, :] = [[1, 0, peak[0, 0] - row], [0, 1, peak[0, 1] - column]]",
                    new { peak = flat.MatchTemplate(pattern).FindPeaks(), row = PatternRow, column = PatternColumn },
                    gpu.CreateArray<double>(2, 3));
                GraftArray aligned = flat.WarpBy(matrix, Rows, Columns, border: BorderMode.Nearest);
                GraftArray smooth = aligned.Median(3);
                GraftArray difference = gpu.Evaluate(
                    "u8(where(care, abs(smooth - golden), 0))", new { care = recipe.Care, smooth, golden = recipe.Golden });
                GraftArray mask = gpu.Evaluate(
                    "difference > max(i32(level), least)", new { difference, level = difference.Otsu(), least = LeastContrast });

                // The count comes down with the table, in its last row.
                GraftArray results = gpu.CreateArray<double>(MostDefects + 1, (int)BlobColumn.Columns);
                mask.Close(5).Open(3).LabelFixed(results[MostDefects][0])
                    .Blobs(MostDefects, smooth, results.Slice(0, 0, MostDefects));
                return [results, aligned];
            });
        }

        /// <summary>The last frame, laid over the golden image.</summary>
        public GraftArray Aligned => pipeline.Results[1];

        public unsafe double[,] Inspect(byte[] bitmap)
        {
            fixed (byte* bits = bitmap) raw.Upload((IntPtr)bits, bitmap.Length, -Columns, 1);
            pipeline.Run();
            double[,] results = pipeline.Results[0].ToArray2D<double>();
            if (results[MostDefects, 0] > MostDefects) throw new IOException($"The part has {results[MostDefects, 0]} defects");
            var defects = new double[(int)results[MostDefects, 0], results.GetLength(1)];
            Array.Copy(results, defects, defects.Length);
            return defects;
        }
    }

    /// <summary>Stands in for the camera: a flawed part, displaced, unevenly lit and noisy, bottom row first.</summary>
    private static byte[] Photograph(GraftContext gpu, Recipe recipe, double rowShift, double columnShift)
    {
        GraftArray flawed = gpu.Evaluate("""
            let grey = f32(golden[y, x])
            for d in 0..size(planted, 0) {
              let distance = ((y - planted[d, 0]) / planted[d, 2])**2 + ((x - planted[d, 1]) / planted[d, 3])**2
              grey = grey + where(distance < 1, planted[d, 4], 0)
            }
            flawed[y, x] = grey
            """, new { golden = recipe.Golden, planted = gpu.Upload(Planted) }, Image<byte>(gpu));
        GraftArray moved = flawed.Warp([1, 0, -rowShift, 0, 1, -columnShift], Rows, Columns, border: BorderMode.Mirror);
        GraftArray exposed = gpu.Evaluate("exposed[y, x] = dark + moved[y, x] / gain[y, x] + 2 * normalf(1, y, x)",
                                          new { dark = Dark, moved, gain = recipe.Gain }, Image<byte>(gpu));
        return exposed.Slice(0, Rows - 1, Rows, -1).ToArray<byte>();
    }

    /// <summary>Draws a white frame around each defect's box.</summary>
    private static GraftArray Mark(GraftContext gpu, GraftArray image, double[,] defects) => gpu.Evaluate("""
        let grey = image[y, x]
        for d in 0..size(box, 0) {
          let outside = max(max(box[d, 0] - y, y - box[d, 0] - box[d, 2]), max(box[d, 1] - x, x - box[d, 1] - box[d, 3]))
          grey = where(outside > 10 && outside <= 15, 255, grey)
        }
        marked[y, x] = grey
        """, new { image, box = gpu.Upload(defects).Slice(1, (int)BlobColumn.Top, 4).Convert(ElementType.I32) }, Image<byte>(gpu));
}
