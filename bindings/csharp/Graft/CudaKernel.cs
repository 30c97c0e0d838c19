using System;
using System.Runtime.InteropServices;

namespace Graft;

/// <summary>The program's own compiled CUDA code.</summary>
public sealed partial class CudaModule : GraftObject
{
    internal CudaModule(GraftContext context, IntPtr key) : base(context, key) { }
}

/// <summary>One kernel of a module, with its arguments. For one thread at a time.</summary>
public sealed partial class CudaKernel : GraftObject
{
    internal CudaKernel(GraftContext context, IntPtr key) : base(context, key) { }

    /// <summary>Sets the arguments, in order. Each must have its parameter's own type: 2f for a float.</summary>
    /// <param name="arguments">A GraftArray or null for a pointer; otherwise a number or a struct.</param>
    /// <returns>This kernel.</returns>
    public CudaKernel SetArguments(params object?[] arguments)
    {
        for (int index = 0; index < Call.NotNull(arguments, nameof(arguments)).Length; index++)
        {
            switch (arguments[index])
            {
                case null or GraftArray: SetArray(index, (GraftArray?)arguments[index]); break;
                case bool flag: SetBytes(index, BitConverter.GetBytes(flag)); break; // Marshalling would widen it.
                case ValueType value and not Enum: SetBytes(index, BytesOf(value)); break;
                case var other:
                    throw new ArgumentException(
                        $"Argument {index} is a {other.GetType().Name}: pass a GraftArray, a number or a struct");
            }
        }
        return this;
    }

    /// <summary>Queues the kernel on a one-dimensional grid.</summary>
    /// <param name="blocks">The number of blocks.</param>
    /// <param name="threads">The threads in each.</param>
    /// <param name="sharedBytes">Dynamic shared memory per block.</param>
    public void Launch(long blocks, long threads, long sharedBytes = 0) => Launch([blocks], [threads], sharedBytes);

    private static unsafe byte[] BytesOf(ValueType value)
    {
        var bytes = new byte[Marshal.SizeOf(value)];
        fixed (byte* first = bytes) Marshal.StructureToPtr(value, (IntPtr)first, fDeleteOld: false);
        return bytes;
    }
}
