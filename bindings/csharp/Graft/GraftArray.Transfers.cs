using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Graft;

public sealed unsafe partial class GraftArray
{
    private enum Direction { Up, Down }

    /// <summary>Copies a .NET array into this one. On return the data may be reused.</summary>
    /// <param name="data">Of this element type; either of this shape, or flat in row-major order.</param>
    public void Upload(Array data) => Transfer(Direction.Up, data);

    /// <summary>Waits for the queue, and copies this array into a .NET one.</summary>
    /// <param name="data">Of this element type; either of this shape, or flat in row-major order.</param>
    public void Download(Array data) => Transfer(Direction.Down, data);

    /// <summary>Copies native memory into this array.</summary>
    /// <param name="data">The buffer's lowest address.</param>
    /// <param name="byteCount">Its length.</param>
    /// <param name="strides">One signed byte stride per axis, or none for packed data.</param>
    public void Upload(IntPtr data, long byteCount, params long[] strides) =>
        Transfer(Direction.Up, (void*)data, byteCount, strides);

    /// <summary>Waits for the queue, and copies this array into native memory. Gaps are never written.</summary>
    /// <param name="data">The buffer's lowest address.</param>
    /// <param name="byteCount">Its length.</param>
    /// <param name="strides">One signed byte stride per axis, or none for packed data.</param>
    public void Download(IntPtr data, long byteCount, params long[] strides) =>
        Transfer(Direction.Down, (void*)data, byteCount, strides);

    /// <summary>Waits for the queue, and gives the elements in row-major order.</summary>
    /// <typeparam name="T">The array's element type.</typeparam>
    public T[] ToArray<T>() where T : unmanaged
    {
        CheckType(Elements.TypeOf(typeof(T)));
        var data = new T[Length];
        Download(data);
        return data;
    }

    /// <summary>Waits for the queue, and gives the elements of an array of rank 2.</summary>
    /// <typeparam name="T">The array's element type.</typeparam>
    public T[,] ToArray2D<T>() where T : unmanaged
    {
        long[] shape = Shape;
        if (shape.Length != 2) throw new GraftException(Status.Shape, $"The array is {this}, not 2-D: use ToArray");
        var data = new T[shape[0], shape[1]];
        Download(data);
        return data;
    }

    /// <summary>Waits for the queue, and gives the only element, such as a reduction's, converted to T.</summary>
    /// <typeparam name="T">Any element type.</typeparam>
    public T ToScalar<T>() where T : unmanaged
    {
        if (Length != 1) throw new GraftException(Status.Shape, $"The array is {this}, not one element: use ToArray");
        ElementType wanted = Elements.TypeOf(typeof(T));
        using GraftArray? converted = wanted == Type ? null : Convert(wanted);
        T value = default;
        (converted ?? this).Transfer(Direction.Down, &value, sizeof(T), []);
        return value;
    }

#if NET
    /// <summary>Copies a span into this array.</summary>
    /// <typeparam name="T">The array's element type.</typeparam>
    /// <param name="data">The elements in row-major order.</param>
    public void Upload<T>(ReadOnlySpan<T> data) where T : unmanaged => Transfer(Direction.Up, data);

    /// <inheritdoc cref="Upload{T}(ReadOnlySpan{T})"/>
    public void Upload<T>(Span<T> data) where T : unmanaged => Transfer<T>(Direction.Up, data);

    /// <summary>Waits for the queue, and copies this array into a span.</summary>
    /// <typeparam name="T">The array's element type.</typeparam>
    /// <param name="data">Receives the elements in row-major order.</param>
    public void Download<T>(Span<T> data) where T : unmanaged => Transfer<T>(Direction.Down, data);

    /// <summary>
    /// Gives a packed host array's own memory. The span is valid only while the array lives, so hold the array in a
    /// using statement. Leave it alone from a <see cref="CopyTo"/> until a later fence has passed.
    /// </summary>
    /// <typeparam name="T">The array's element type.</typeparam>
    public Span<T> AsSpan<T>() where T : unmanaged
    {
        CheckType(Elements.TypeOf(typeof(T)));
        long[] shape = Shape, strides = Strides, packed = PackedStrides(shape);
        if (Length > 0 && shape.Where((size, axis) => size > 1 && strides[axis] != packed[axis]).Any())
        {
            throw new GraftException(Status.Shape, "The view is not packed, so it has no span: use Map and Strides");
        }
        return new Span<T>((void*)Map(), checked((int)Length));
    }

    private void Transfer<T>(Direction direction, ReadOnlySpan<T> data) where T : unmanaged
    {
        CheckType(Elements.TypeOf(typeof(T)));
        fixed (T* first = data) Transfer(direction, first, (long)data.Length * sizeof(T), []);
    }
#endif

    private void Transfer(Direction direction, Array data)
    {
        ElementType type = Elements.TypeOf(Call.NotNull(data, nameof(data)));
        CheckType(type);
        if (data.Rank > 1 && !Elements.ShapeOf(data).SequenceEqual(Shape))
        {
            throw new GraftException(
                Status.Shape,
                $"data has the shape {Elements.Describe(Elements.ShapeOf(data))}, but the array is {this}");
        }
        var pin = GCHandle.Alloc(data, GCHandleType.Pinned);
        try
        {
            Transfer(direction, (void*)pin.AddrOfPinnedObject(), data.LongLength * Elements.SizeOf(type), []);
        }
        finally
        {
            pin.Free();
        }
    }

    private void Transfer(Direction direction, void* data, long byteCount, long[] strides)
    {
        var call = new Call();
        fixed (long* steps = Call.NotNull(strides, nameof(strides)))
        {
            while (call.MustRepeat(direction == Direction.Up
                ? Native.graft_array_upload(Key, data, byteCount, steps, strides.Length)
                : Native.graft_array_download(Key, data, byteCount, steps, strides.Length))) { }
        }
        GC.KeepAlive(this);
    }

    private void CheckType(ElementType given)
    {
        if (given == Elements.CarrierOf(Type)) return;
        throw new GraftException(
            Status.Type,
            $"The data is {Elements.NameOf(given)}, but the array is {this}: use {Elements.NameOf(Type)}, or Convert");
    }

    private long[] PackedStrides(long[] shape)
    {
        var strides = new long[shape.Length];
        long stride = Elements.SizeOf(Type);
        for (int axis = shape.Length - 1; axis >= 0; stride *= shape[axis--]) strides[axis] = stride;
        return strides;
    }
}
