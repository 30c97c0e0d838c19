using System;
using System.IO;
using Graft;

/// <summary>Reads and writes 8-bit grey .bmp files. Graft takes their padded, bottom-up rows as they lie.</summary>
internal static unsafe class GreyBitmap
{
    private const int HeaderBytes = 54;
    private const int PaletteBytes = 1024;

    public static GraftArray Read(GraftContext gpu, string path)
    {
        byte[] file = File.ReadAllBytes(path);
        if (file.Length < HeaderBytes || file[0] != 'B' || file[28] != 8 || file[30] != 0)
        {
            throw new IOException($"{path} is not an uncompressed 8-bit bitmap");
        }
        int start = BitConverter.ToInt32(file, 10);
        int width = BitConverter.ToInt32(file, 18), height = BitConverter.ToInt32(file, 22);
        if (start < 0 || start >= file.Length) throw new IOException($"{path} holds no pixels");
        GraftArray image = gpu.CreateArray<byte>(Math.Abs(height), width);
        fixed (byte* pixels = &file[start])
        {
            image.Upload((IntPtr)pixels, file.Length - start, -Math.Sign(height) * Pitch(width), 1);
        }
        return image;
    }

    public static void Write(GraftArray image, string path)
    {
        int height = (int)image.Shape[0], width = (int)image.Shape[1], start = HeaderBytes + PaletteBytes;
        var pixels = new byte[height * Pitch(width)];
        fixed (byte* lowest = pixels) image.Download((IntPtr)lowest, pixels.Length, -Pitch(width), 1);

        using var file = new BinaryWriter(File.Create(path));
        const int onePlaneOfEightBits = 0x80001;
        int[] header =
            [start + pixels.Length, 0, start, 40, width, height, onePlaneOfEightBits, 0, pixels.Length, 0, 0, 256, 0];
        file.Write(['B', 'M']);
        foreach (int field in header) file.Write(field);
        for (int level = 0; level < 256; level++) file.Write(level * 0x010101);
        file.Write(pixels);
    }

    private static int Pitch(int width) => (width + 3) / 4 * 4;
}
