using static Graft.Tests.Check;

namespace Graft.Tests;

internal static class GaugingTests
{
    public static void TablesComeBackAsTypedRows(GraftContext gpu)
    {
        GraftArray labels = gpu.Upload(new[,] { { 1, 1, 0 }, { 0, 0, 2 } });
        BlobRow[] blobs = labels.Blobs(2).ToRows<BlobRow>();
        Same([blobs[0].Area, blobs[0].Column, blobs[1].Top, blobs[1].Left], [2, 0.5, 1, 2]);
        CircleFit circle = gpu.Upload(new double[,] { { 1, 7 }, { 6, 2 }, { -4, 2 } }).FitCircle().ToRows<CircleFit>()[0];
        Same([(float)circle.Row, (float)circle.Column, (float)circle.Radius], [1, 2, 5]);
    }

    public static void AnImageBecomesABottomUpBitmap(GraftContext gpu)
    {
        byte[] file = gpu.Upload(new byte[,,] { { { 1, 2, 3 } }, { { 4, 5, 6 } } }).ToBitmapStream().ToArray();
        Equal(file.Length, 62);
        Same([file[18], file[22], file[28], file[54], file[57], file[58], file[60]], [1, 2, 24, 4, 0, 1, 3]);
    }
}
