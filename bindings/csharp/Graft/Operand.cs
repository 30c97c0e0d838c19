using System;
using System.Collections.Generic;
using System.Numerics;

namespace Graft;

/// <summary>An array or a number, as an argument of an operator or an element-wise function.</summary>
/// <remarks>A number is weakly typed, as Python's are: F32 times 0.5 is F32, and U8 plus 1 is U8.</remarks>
public readonly struct Operand
{
    private readonly OperandKind kind;
    private readonly GraftArray? array;
    private readonly long integer;
    private readonly Complex number;

    private Operand(OperandKind kind, GraftArray? array = null, long integer = 0, Complex number = default)
    {
        this.kind = kind;
        this.array = array;
        this.integer = integer;
        this.number = number;
    }

    /// <summary>An array.</summary>
    public static implicit operator Operand(GraftArray array) => new(OperandKind.Array, array);

    /// <summary>A truth value.</summary>
    public static implicit operator Operand(bool value) => new(OperandKind.Truth, integer: value ? 1 : 0);

    /// <summary>An integer.</summary>
    public static implicit operator Operand(long value) => new(OperandKind.Integer, integer: value);

    /// <summary>An integer.</summary>
    public static implicit operator Operand(ulong value) =>
        new(OperandKind.UnsignedInteger, integer: unchecked((long)value));

    // Each of these four would fit both long and ulong, and so be ambiguous.

    /// <summary>An integer.</summary>
    public static implicit operator Operand(byte value) => (long)value;

    /// <summary>An integer.</summary>
    public static implicit operator Operand(ushort value) => (long)value;

    /// <summary>An integer.</summary>
    public static implicit operator Operand(int value) => (long)value;

    /// <summary>An integer.</summary>
    public static implicit operator Operand(uint value) => (long)value;

    /// <summary>A real number.</summary>
    public static implicit operator Operand(double value) => new(OperandKind.Real, number: value);

    /// <summary>A complex number.</summary>
    public static implicit operator Operand(Complex value) => new(OperandKind.Complex, number: value);

    /// <summary>A complex number.</summary>
    public static implicit operator Operand(ComplexF value) => new Complex(value.Real, value.Imaginary);

    internal static GraftArray Apply(Operation operation, GraftArray? output, params Operand[] operands)
    {
        List<GraftArray> arrays = [];
        List<long> integers = [];
        List<double> reals = [];
        foreach (Operand operand in operands)
        {
            switch (operand.kind)
            {
                case OperandKind.Array: arrays.Add(Call.NotNull(operand.array, nameof(operand))); break;
                case OperandKind.Real: reals.Add(operand.number.Real); break;
                case OperandKind.Complex: reals.AddRange([operand.number.Real, operand.number.Imaginary]); break;
                default: integers.Add(operand.integer); break;
            }
        }
        OperandKind[] kinds = Array.ConvertAll(operands, operand => operand.kind);
        return GraftLibrary.Elementwise([.. arrays], operation, kinds, [.. integers], [.. reals], output);
    }
}
