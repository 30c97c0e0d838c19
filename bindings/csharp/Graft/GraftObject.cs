using System;
using System.Runtime.InteropServices;

namespace Graft;

/// <summary>Owns one native handle, until it or its context is disposed of, or it is collected.</summary>
public abstract class GraftObject : IDisposable
{
    private protected GraftObject(GraftContext? context, IntPtr key)
    {
        Handle = new GraftHandle(key);
        Context = context ?? (GraftContext)this;
        if (this is GraftArray or Formula) Temporaries.Of(Context)?.Add(this);
    }

    /// <summary>The context that it was made from.</summary>
    public GraftContext Context { get; }

    /// <summary>The handle, for calls to <see cref="Native"/> or to the program's own native code.</summary>
    public GraftHandle Handle { get; }

    // The library checks keys and reuses one only 2^31 handles later, so a race with Dispose gives an error.
    internal IntPtr Key => Handle.IsClosed || Context.Handle.IsClosed
        ? throw new ObjectDisposedException(Handle.IsClosed ? GetType().Name : nameof(GraftContext))
        : Handle.DangerousGetHandle();

    /// <summary>Frees the handle. What views, bindings or queued work still need stays alive.</summary>
    public virtual void Dispose() => Handle.Dispose();
}

/// <summary>A native handle of any kind.</summary>
public sealed class GraftHandle : SafeHandle
{
    // A 32-bit collector takes less than 2 GiB at a time.
    private const long PressureChunk = 1L << 30;

    private long pressure;

    internal GraftHandle(IntPtr key) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(key);

    /// <inheritdoc/>
    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <summary>Tells the collector, which cannot see device memory, how much this handle holds.</summary>
    internal void AddPressure(long bytes)
    {
        pressure = bytes;
        for (; bytes > 0; bytes -= PressureChunk) GC.AddMemoryPressure(Math.Min(bytes, PressureChunk));
    }

    /// <inheritdoc/>
    protected override bool ReleaseHandle()
    {
        Native.graft_release(handle); // Fails only if closing the context has freed it already.
        for (; pressure > 0; pressure -= PressureChunk) GC.RemoveMemoryPressure(Math.Min(pressure, PressureChunk));
        return true;
    }
}
