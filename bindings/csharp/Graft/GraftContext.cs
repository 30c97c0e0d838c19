using System;

namespace Graft;

/// <summary>One device, one ordered queue of work and one memory cache. Any thread may use it.</summary>
public sealed unsafe partial class GraftContext : GraftObject
{
    /// <summary>Opens a device: by default the best usable GPU, or else the CPU.</summary>
    /// <param name="device">The device.</param>
    public GraftContext(Device device = Device.Auto) : base(null, Open(device)) { }

    /// <summary>Opens a GPU by its number.</summary>
    /// <param name="gpu">From 0 to <see cref="GraftLibrary.DeviceCount"/> - 1.</param>
    public GraftContext(int gpu) : this((Device)gpu) { }

    /// <summary>The device's name, such as NVIDIA GeForce RTX 3060, or CPU.</summary>
    public string DeviceName => GraftLibrary.DeviceName(Device);

    /// <summary>Makes an array whose elements are undefined until they are written.</summary>
    /// <typeparam name="T">The element type: bool, an integer type, float, double, ComplexF or Complex.</typeparam>
    /// <param name="shape">Up to 8 sizes.</param>
    public GraftArray CreateArray<T>(params long[] shape) where T : unmanaged =>
        CreateArray(Elements.TypeOf(typeof(T)), shape);

    /// <summary>Makes a host array, which <see cref="GraftArray.CopyTo"/> fills or empties in the background.</summary>
    /// <typeparam name="T">The element type.</typeparam>
    /// <param name="shape">Up to 8 sizes.</param>
    public GraftArray CreateHostArray<T>(params long[] shape) where T : unmanaged =>
        CreateHostArray(Elements.TypeOf(typeof(T)), shape);

    /// <summary>Makes an array that holds a copy of a .NET array.</summary>
    /// <param name="data">An array of any rank, such as a float[] or a byte[,].</param>
    /// <param name="shape">The sizes, if they are not those of the data.</param>
    public GraftArray Upload(Array data, params long[] shape)
    {
        ElementType type = Elements.TypeOf(Call.NotNull(data, nameof(data)));
        bool reshaped = Call.NotNull(shape, nameof(shape)).Length > 0;
        return CreateArray(type, reshaped ? shape : Elements.ShapeOf(data)).Initialised(array => array.Upload(data));
    }

    /// <summary>Runs a formula of one output once. In a loop, keep a <see cref="Formula"/> instead.</summary>
    /// <example><c>gpu.Evaluate("(raw - dark) * gain", new { raw, dark = 12, gain = 1.25 })</c></example>
    /// <param name="text">The formula.</param>
    /// <param name="values">What its names stand for, as <see cref="Formula.Set(object)"/> takes them.</param>
    /// <param name="output">The array to write, or null for a new one.</param>
    public GraftArray Evaluate(string text, object? values = null, GraftArray? output = null)
    {
        using Formula formula = CreateFormula(text);
        string[] outputs = formula.Outputs;
        if (outputs.Length != 1)
        {
            throw new ArgumentException(
                $"The formula has the outputs {string.Join(", ", outputs)}: for several, use CreateFormula",
                nameof(text));
        }
        if (values is not null) formula.Set(values);
        if (output is not null) formula.SetArray(outputs[0], output);
        formula.Run();
        return output ?? formula.GetArray(outputs[0]);
    }

    /// <summary>Frees the context and everything that was made from it.</summary>
    public override void Dispose()
    {
        if (!Handle.IsClosed) Native.graft_context_close(Handle.DangerousGetHandle());
        base.Dispose();
    }

    private static IntPtr Open(Device device)
    {
        IntPtr created = default;
        var call = new Call();
        while (call.MustRepeat(Native.graft_context_create(device, &created))) { }
        return created;
    }
}
