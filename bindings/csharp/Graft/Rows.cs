using System;
using System.Runtime.InteropServices;

namespace Graft;

public sealed unsafe partial class GraftArray
{
    /// <summary>Waits for the queue, and gives the rows along the last axis of a routine's table.</summary>
    /// <typeparam name="T">The kind of row, such as <see cref="ShapeMatch"/>.</typeparam>
    public T[] ToRows<T>() where T : unmanaged, ITableRow
    {
        CheckType(ElementType.F64);
        long[] shape = Shape;
        int fields = sizeof(T) / sizeof(double);
        if (shape.Length == 0 || shape[shape.Length - 1] != fields)
        {
            throw new GraftException(Status.Shape, $"The array is {this}, but a {typeof(T).Name} has {fields} values");
        }
        var rows = new T[Length / fields];
        fixed (T* first = rows) Download((IntPtr)first, rows.LongLength * sizeof(T));
        return rows;
    }
}

/// <summary>A struct of doubles: one row of a table. A row that stands for nothing holds NaN.</summary>
public interface ITableRow;

/// <summary>A part that a shape model found.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct ShapeMatch : ITableRow
{
    /// <summary>The row of the pattern's centre.</summary>
    public double Row { get; }

    /// <summary>The column of the pattern's centre.</summary>
    public double Column { get; }

    /// <summary>In degrees, anticlockwise as displayed.</summary>
    public double Angle { get; }

    /// <summary>Its size over that in the pattern.</summary>
    public double Scale { get; }

    /// <summary>About the visible share of its edges.</summary>
    public double Score { get; }
}

/// <summary>An edge that a caliper found.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct EdgePoint : ITableRow
{
    /// <summary>The row of the edge.</summary>
    public double Row { get; }

    /// <summary>The column of the edge.</summary>
    public double Column { get; }

    /// <summary>The step in grey level, from start to end.</summary>
    public double Contrast { get; }
}

/// <summary>A fitted line.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct LineFit : ITableRow
{
    /// <summary>The row of the kept points' mean.</summary>
    public double Row { get; }

    /// <summary>The column of the kept points' mean.</summary>
    public double Column { get; }

    /// <summary>In degrees, anticlockwise as displayed.</summary>
    public double Angle { get; }

    /// <summary>The kept points' rms distance.</summary>
    public double Rms { get; }
}

/// <summary>A fitted circle.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct CircleFit : ITableRow
{
    /// <summary>The row of the centre.</summary>
    public double Row { get; }

    /// <summary>The column of the centre.</summary>
    public double Column { get; }

    /// <summary>The radius.</summary>
    public double Radius { get; }

    /// <summary>The kept points' rms distance.</summary>
    public double Rms { get; }
}

/// <summary>A fitted ellipse.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct EllipseFit : ITableRow
{
    /// <summary>The row of the centre.</summary>
    public double Row { get; }

    /// <summary>The column of the centre.</summary>
    public double Column { get; }

    /// <summary>Half the longer axis.</summary>
    public double MajorRadius { get; }

    /// <summary>Half the shorter axis.</summary>
    public double MinorRadius { get; }

    /// <summary>Of the longer axis, in degrees, anticlockwise as displayed.</summary>
    public double Angle { get; }

    /// <summary>The kept points' rms distance.</summary>
    public double Rms { get; }
}

/// <summary>A local maximum.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct PeakRow : ITableRow
{
    /// <summary>The row of its top.</summary>
    public double Row { get; }

    /// <summary>The column of its top.</summary>
    public double Column { get; }

    /// <summary>Its pixel's value.</summary>
    public double Score { get; }
}

/// <summary>A measured blob.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct BlobRow : ITableRow
{
    /// <summary>The number of pixels.</summary>
    public double Area { get; }

    /// <summary>The bounding box's first row.</summary>
    public double Top { get; }

    /// <summary>Its first column.</summary>
    public double Left { get; }

    /// <summary>Its number of rows.</summary>
    public double Height { get; }

    /// <summary>Its number of columns.</summary>
    public double Width { get; }

    /// <summary>The row of the centroid.</summary>
    public double Row { get; }

    /// <summary>The column of the centroid.</summary>
    public double Column { get; }

    /// <summary>The lowest grey level.</summary>
    public double Minimum { get; }

    /// <summary>The highest grey level.</summary>
    public double Maximum { get; }

    /// <summary>The mean grey level.</summary>
    public double Mean { get; }

    /// <summary>The first image of the batch that holds the label.</summary>
    public double Image { get; }
}
