using System;
using System.Collections;
using System.Numerics;
using System.Reflection;

namespace Graft;

/// <summary>A parsed formula with its bindings. For one thread at a time.</summary>
public sealed partial class Formula : GraftObject
{
    internal Formula(GraftContext context, IntPtr key) : base(context, key) { }

    /// <summary>Binds several names.</summary>
    /// <example><c>formula.Set(new { raw, dark = 12, gain = 1.25 })</c></example>
    /// <param name="values">An object whose properties have the names, or a dictionary.</param>
    /// <returns>This formula.</returns>
    public Formula Set(object values)
    {
        if (Call.NotNull(values, nameof(values)) is IDictionary dictionary)
        {
            foreach (DictionaryEntry entry in dictionary) Set($"{entry.Key}", entry.Value);
            return this;
        }
        if (values is GraftObject or Array or IConvertible)
        {
            throw new ArgumentException("Give each value its name, as in new { x = value }", nameof(values));
        }
        foreach (PropertyInfo property in values.GetType().GetProperties())
        {
            Set(property.Name, property.GetValue(values));
        }
        return this;
    }

    /// <summary>Binds one name.</summary>
    /// <param name="name">A name in the formula's text.</param>
    /// <param name="value">A GraftArray, an integer, a real or a complex number; null unbinds the name.</param>
    /// <returns>This formula.</returns>
    public Formula Set(string name, object? value)
    {
        switch (value)
        {
            case null or GraftArray: SetArray(name, (GraftArray?)value); break;
            case float or double or decimal: SetNumber(name, Convert.ToDouble(value)); break;
            case bool or byte or sbyte or ushort or short or uint or int or ulong or long:
                SetInteger(name, Convert.ToInt64(value));
                break;
            case Complex number: SetComplex(name, number.Real, number.Imaginary); break;
            case ComplexF number: SetComplex(name, number.Real, number.Imaginary); break;
            default:
                throw new ArgumentException(
                    $"{name} is a {value.GetType().Name}: bind a number, or a GraftArray from GraftContext.Upload");
        }
        return this;
    }

    /// <summary>Inside <see cref="GraftContext.Record(Action)"/>, spares it from being disposed of.</summary>
    /// <returns>This formula.</returns>
    public Formula Keep()
    {
        Temporaries.Of(Context)?.Remove(this);
        return this;
    }

    /// <summary>Waits for the queue, and gives an output of one element, such as a reduction, converted to T.</summary>
    /// <typeparam name="T">Any element type.</typeparam>
    /// <param name="name">The output's name.</param>
    public T GetScalar<T>(string name) where T : unmanaged
    {
        using GraftArray array = GetArray(name);
        return array.ToScalar<T>();
    }
}
