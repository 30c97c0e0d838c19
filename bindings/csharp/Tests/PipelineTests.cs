using System;
using System.Linq;

namespace Graft.Tests;

internal static class PipelineTests
{
    public static void OperatorsAreFusedWhateverTheCollectorDoes(GraftContext gpu)
    {
        GraftArray a = gpu.Upload(new float[] { 1, 3 });
        GraftArray? centred = null, mean = null;
        using Pipeline pipeline = gpu.Record(() =>
        {
            mean = a.Mean().Keep();
            centred = a - mean;
            return centred / a.Std();
        });
        Check.That(pipeline.Explain().Contains("steps: 1;"), pipeline.Explain());
        Check.Equal(centred!.ToString(), "disposed");

        pipeline.SetArray(a, gpu.Upload(new float[] { 14, 6 }));
        pipeline.Run();
        Check.Same(pipeline.Result.ToArray<float>(), [1, -1]);
        Check.Equal(mean!.ToScalar<float>(), 10);
    }

    public static void AFailedRecordingEnds(GraftContext gpu)
    {
        GraftArray a = gpu.Upload(new byte[,] { { 1, 0, 1 } });
        Check.Throws<GraftException>("graft_label_fixed", () =>
        {
            try
            {
                gpu.Record(() => a.Label(out _));
            }
            finally
            {
                Check.That(!gpu.IsRecording(), "the recording has ended");
            }
        });
    }

    public static void ALongTraceComesWhole(GraftContext gpu)
    {
        GraftArray a = gpu.CreateArray<float>(4);
        gpu.BeginProfile();
        for (int call = 0; call < 1000; call++) a.Fill(call);
        using Profile profile = gpu.EndProfile();
        Check.That(profile.Table().Contains("graft_array_fill"), profile.Table());
        Check.Equal(profile.Trace().Split('\n').Count(line => line.Contains("graft_array_fill")), 2000);
    }
}
