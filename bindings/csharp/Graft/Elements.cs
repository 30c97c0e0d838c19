using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Graft;

/// <summary>An element of a <see cref="ElementType.C64"/> array.</summary>
/// <param name="real">The real part.</param>
/// <param name="imaginary">The imaginary part.</param>
public readonly struct ComplexF(float real, float imaginary)
{
    /// <summary>The real part.</summary>
    public float Real { get; } = real;

    /// <summary>The imaginary part.</summary>
    public float Imaginary { get; } = imaginary;

    /// <summary>Widens it, for arithmetic.</summary>
    /// <param name="value">The number.</param>
    public static implicit operator Complex(ComplexF value) => new(value.Real, value.Imaginary);

    /// <inheritdoc/>
    public override string ToString() => $"({Real}, {Imaginary})";
}

/// <summary>Relates .NET's types and arrays to Graft's.</summary>
internal static class Elements
{
    private static readonly Dictionary<Type, ElementType> Types = new()
    {
        [typeof(bool)] = ElementType.Bool,
        [typeof(byte)] = ElementType.U8,
        [typeof(sbyte)] = ElementType.I8,
        [typeof(ushort)] = ElementType.U16,
        [typeof(short)] = ElementType.I16,
        [typeof(uint)] = ElementType.U32,
        [typeof(int)] = ElementType.I32,
        [typeof(ulong)] = ElementType.U64,
        [typeof(long)] = ElementType.I64,
#if NET
        [typeof(Half)] = ElementType.F16,
#endif
        [typeof(float)] = ElementType.F32,
        [typeof(double)] = ElementType.F64,
        [typeof(ComplexF)] = ElementType.C64,
        [typeof(Complex)] = ElementType.C128,
    };

    public static ElementType TypeOf(Type type) => Types.TryGetValue(type, out ElementType found)
        ? found
        : throw new GraftException(
            Status.Type,
            $"{type.Name} is not an element type: use {string.Join(", ", Types.Keys.Select(key => key.Name))}");

    public static ElementType TypeOf(Array data) => TypeOf(data.GetType().GetElementType()!);

    /// <summary>What holds such an element in .NET. Where there is no Half, the bits of an f16 are a ushort.</summary>
    public static ElementType CarrierOf(ElementType type) =>
        type == ElementType.F16 && !Types.ContainsValue(type) ? ElementType.U16 : type;

    public static string NameOf(ElementType type) => Types.First(pair => pair.Value == CarrierOf(type)).Key.Name;

    public static int SizeOf(ElementType type) => type switch
    {
        ElementType.Bool or ElementType.U8 or ElementType.I8 => 1,
        ElementType.U16 or ElementType.I16 or ElementType.F16 => 2,
        ElementType.U32 or ElementType.I32 or ElementType.F32 => 4,
        ElementType.C128 => 16,
        _ => 8,
    };

    public static long[] ShapeOf(Array data) => Enumerable.Range(0, data.Rank).Select(data.GetLongLength).ToArray();

    public static string Describe(long[] shape) => $"({string.Join(", ", shape)})";
}
