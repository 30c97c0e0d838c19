using System;
using System.Linq;

namespace Graft;

/// <summary>A typed, strided view of a context's memory, of rank 0 to 8.</summary>
public sealed partial class GraftArray : GraftObject
{
    internal GraftArray(GraftContext context, IntPtr key) : base(context, key) { }

    /// <summary>The number of axes.</summary>
    public int Rank => Shape.Length;

    /// <summary>The number of elements.</summary>
    public long Length => Shape.Aggregate(1L, (product, size) => product * size);

    /// <summary>A view of one position along the first axis, such as an image's row.</summary>
    /// <param name="index">The position, from 0.</param>
    public GraftArray this[long index] => Select(0, index);

    /// <summary>Makes a view with the axes in reverse order.</summary>
    public GraftArray Transpose() => Permute(Enumerable.Range(0, Rank).Reverse().ToArray());

    /// <summary>Copies it as another type, as in NumPy: reals are truncated, and integers wrap around.</summary>
    /// <remarks><see cref="Convert"/> rounds and saturates instead.</remarks>
    /// <param name="type">The new type.</param>
    public GraftArray AsType(ElementType type) =>
        Context.CreateArray(type, Shape).Initialised(output => Operand.Apply(Operation.Astype, output, this));

    /// <summary>Inside <see cref="GraftContext.Record(Action)"/>, spares it from being disposed of.</summary>
    /// <returns>This array.</returns>
    public GraftArray Keep()
    {
        Temporaries.Of(Context)?.Remove(this);
        return this;
    }

    /// <summary>Gives the type and the shape, such as F32 (480, 640).</summary>
    public override string ToString() => Handle.IsClosed || Context.Handle.IsClosed
        ? "disposed"
        : $"{Type} {Elements.Describe(Shape)}";

    internal GraftArray WithPressure()
    {
        Handle.AddPressure(Length * Elements.SizeOf(Type));
        return this;
    }

    /// <summary>Fills a new array, and frees it at once if that fails.</summary>
    internal GraftArray Initialised(Action<GraftArray> fill)
    {
        try
        {
            fill(this);
            return this;
        }
        catch
        {
            Dispose();
            throw;
        }
    }
}
