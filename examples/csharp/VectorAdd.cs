using System;
using System.IO;
using System.Linq;
using Graft;

/// <summary>vector-add FILE: runs your own CUDA kernel, from <c>nvcc -ptx examples/c/vector_add.cu</c>.</summary>
internal static class VectorAdd
{
    public static void Run(string[] args)
    {
        if (args.Length != 1) throw new ArgumentException("Give the kernel's path: PTX, a cubin or a fatbin");
        const int count = 1_000_000, threads = 256;

        using var gpu = new GraftContext(Device.Gpu);
        GraftArray a = gpu.Upload(Enumerable.Range(0, count).Select(i => (float)i).ToArray());
        GraftArray b = gpu.Evaluate("2 * a", new { a }), c = gpu.CreateArray<float>(count);

        CudaKernel add = gpu.LoadModule(File.ReadAllBytes(args[0])).CreateKernel("vector_add");
        add.SetArguments(a, b, c, count).Launch((count + threads - 1) / threads, threads);

        int right = c.ToArray<float>().Where((sum, i) => sum == 3 * i).Count();
        Console.WriteLine($"{right} of {count} sums right on {gpu.DeviceName}");
    }
}
