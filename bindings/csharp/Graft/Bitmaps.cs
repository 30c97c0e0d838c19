using System;
using System.IO;
#if NETFRAMEWORK
using System.Drawing.Imaging;
#endif

namespace Graft;

public sealed unsafe partial class GraftArray
{
    /// <summary>Copies a locked bitmap of GDI+, WPF or a camera into this (H, W) or (H, W, C) array.</summary>
    /// <param name="topRow">The top row's address: Scan0 or BackBuffer. The bitmap must have this array's size.</param>
    /// <param name="stride">The bytes from one row to the next; negative for a bottom-up bitmap.</param>
    public void UploadRows(IntPtr topRow, int stride) => TransferRows(Direction.Up, topRow, stride);

    /// <summary>Waits for the queue, and copies this array into a locked bitmap. Padding is never written.</summary>
    /// <inheritdoc cref="UploadRows" path="/param"/>
    public void DownloadRows(IntPtr topRow, int stride) => TransferRows(Direction.Down, topRow, stride);

    /// <summary>
    /// Waits for the queue, and gives this grey, BGR or BGRA image of bytes as a .bmp file in memory, which
    /// <c>new Bitmap(stream)</c> and WPF's BitmapImage read on any .NET.
    /// </summary>
    public MemoryStream ToBitmapStream()
    {
        CheckType(ElementType.U8);
        long[] shape = Shape;
        long channels = shape.Length == 2 ? 1 : shape.Length == 3 ? shape[2] : 0;
        if (channels is not (1 or 3 or 4) || Length == 0)
        {
            throw new GraftException(Status.Shape, $"The array is {this}, but a bitmap has pixels of 1, 3 or 4 channels");
        }
        long pitch = (shape[1] * channels + 3) / 4 * 4, greys = channels == 1 ? 256 : 0, start = 54 + 4 * greys;
        long size = start + shape[0] * pitch;
        if (size > int.MaxValue) throw new GraftException(Status.Limit, $"The array is {this}, too large for a bitmap");

        var file = new byte[size];
        using var writer = new BinaryWriter(new MemoryStream(file));
        writer.Write(['B', 'M']);
        long planesAndBits = 1 | 8 * channels << 16;
        long[] header = [size, 0, start, 40, shape[1], shape[0], planesAndBits, 0, size - start, 0, 0, greys, 0];
        foreach (long field in header) writer.Write((int)field);
        for (int level = 0; level < greys; level++) writer.Write(level * 0x010101);
        fixed (byte* topRow = &file[size - pitch]) DownloadRows((IntPtr)topRow, (int)-pitch);
        return new MemoryStream(file);
    }

    private void TransferRows(Direction direction, IntPtr topRow, int stride)
    {
        long[] shape = Shape, strides = PackedStrides(shape);
        if (shape.Length is not (2 or 3))
        {
            throw new GraftException(Status.Shape, $"The array is {this}, but a bitmap is (H, W) or (H, W, C)");
        }
        long rowBytes = strides[0], pitch = Math.Abs((long)stride);
        if (pitch < rowBytes)
        {
            throw new GraftException(Status.Shape, $"stride is {stride}, but a row of {this} has {rowBytes} bytes");
        }
        if (Length == 0) return;
        if (topRow == IntPtr.Zero) throw new ArgumentNullException(nameof(topRow));
        strides[0] = stride;
        long toLastRow = (shape[0] - 1) * pitch; // That row may end without padding.
        Transfer(direction, (byte*)topRow - (stride < 0 ? toLastRow : 0), toLastRow + rowBytes, strides);
    }

#if NETFRAMEWORK
    /// <summary>Copies a locked bitmap into this array, which must have its size and channels.</summary>
    /// <param name="bitmap">From Bitmap.LockBits.</param>
    public void Upload(BitmapData bitmap) => UploadRows(Matching(bitmap).Scan0, bitmap.Stride);

    /// <summary>Waits for the queue, and copies this array into a locked bitmap of its size and channels.</summary>
    /// <param name="bitmap">From Bitmap.LockBits.</param>
    public void Download(BitmapData bitmap) => DownloadRows(Matching(bitmap).Scan0, bitmap.Stride);

    private BitmapData Matching(BitmapData bitmap)
    {
        var layout = new BitmapLayout(bitmap);
        CheckType(layout.Type);
        string shape = Elements.Describe(layout.Shape);
        return shape == Elements.Describe(Shape)
            ? bitmap
            : throw new GraftException(Status.Shape, $"bitmap has the shape {shape}, but the array is {this}");
    }
#endif
}

#if NETFRAMEWORK
public sealed partial class GraftContext
{
    /// <summary>Copies a locked bitmap to a new (H, W) or (H, W, C) array. Palettes are not applied.</summary>
    /// <param name="bitmap">From Bitmap.LockBits.</param>
    public GraftArray Upload(BitmapData bitmap)
    {
        var layout = new BitmapLayout(bitmap);
        return CreateArray(layout.Type, layout.Shape).Initialised(array => array.Upload(bitmap));
    }
}

internal readonly struct BitmapLayout
{
    public BitmapLayout(BitmapData bitmap)
    {
        int channels = Call.NotNull(bitmap, nameof(bitmap)).PixelFormat switch
        {
            PixelFormat.Format8bppIndexed or PixelFormat.Format16bppGrayScale => 1,
            PixelFormat.Format24bppRgb or PixelFormat.Format48bppRgb => 3,
            PixelFormat.Format32bppRgb or PixelFormat.Format32bppArgb or PixelFormat.Format32bppPArgb => 4,
            PixelFormat.Format64bppArgb or PixelFormat.Format64bppPArgb => 4,
            _ => throw new GraftException(
                Status.Type, $"bitmap is {bitmap.PixelFormat}, which packs its channels: lock it as Format24bppRgb"),
        };
        int bitsPerPixel = ((int)bitmap.PixelFormat >> 8) & 0xFF;
        Type = bitsPerPixel == 8 * channels ? ElementType.U8 : ElementType.U16;
        Shape = channels == 1 ? [bitmap.Height, bitmap.Width] : [bitmap.Height, bitmap.Width, channels];
    }

    public ElementType Type { get; }

    public long[] Shape { get; }
}
#endif
