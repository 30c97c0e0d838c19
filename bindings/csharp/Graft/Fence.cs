using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Graft;

/// <summary>A point in a context's queue. It can be awaited.</summary>
public sealed partial class Fence : GraftObject
{
    private const double MillisecondsBetweenChecks = 20;

    internal Fence(GraftContext context, IntPtr key) : base(context, key) { }

    /// <summary>Waits until all the work before the fence is done, without blocking the calling thread.</summary>
    /// <param name="cancellation">Ends the wait. The work itself goes on.</param>
    public Task WaitAsync(CancellationToken cancellation = default) => Poll()
        ? Task.CompletedTask
        : Task.Run(
            () =>
            {
                while (!Wait(MillisecondsBetweenChecks)) cancellation.ThrowIfCancellationRequested();
            },
            cancellation);

    /// <summary>Lets <c>await fence</c> stand for <c>await fence.WaitAsync()</c>.</summary>
    public TaskAwaiter GetAwaiter() => WaitAsync().GetAwaiter();
}
