using System;
using System.Collections.Generic;

namespace Graft;

/// <summary>Recorded calls, from <see cref="GraftContext.Record(Action)"/>, which run again with one call.</summary>
public sealed partial class Pipeline : GraftObject
{
    internal Pipeline(GraftContext context, IntPtr key) : base(context, key) { }

    /// <summary>The arrays that the recorded function returned. Each run overwrites them.</summary>
    public IReadOnlyList<GraftArray> Results { get; internal set; } = [];

    /// <summary>The one array that the recorded function returned.</summary>
    public GraftArray Result => Results.Count == 1
        ? Results[0]
        : throw new InvalidOperationException($"The recorded function returned {Results.Count} arrays, not one");
}

/// <summary>What the calls on a context have cost, from <see cref="GraftContext.EndProfile"/>.</summary>
public sealed partial class Profile : GraftObject
{
    internal Profile(GraftContext context, IntPtr key) : base(context, key) { }
}

public sealed partial class GraftContext
{
    /// <summary>Runs a function, and records its calls on this context.</summary>
    /// <remarks>
    /// The arrays and formulas that it makes are disposed of, so that they can be fused away, unless
    /// <see cref="GraftArray.Keep"/> or <see cref="Formula.Keep"/> is called on them.
    /// </remarks>
    /// <param name="work">The function.</param>
    public Pipeline Record(Action work)
    {
        Call.NotNull(work, nameof(work));
        return Record(() =>
        {
            work();
            return Array.Empty<GraftArray>();
        });
    }

    /// <summary>The same for a function that returns an array, which is kept as <see cref="Pipeline.Result"/>.</summary>
    /// <param name="work">The function.</param>
    public Pipeline Record(Func<GraftArray> work)
    {
        Call.NotNull(work, nameof(work));
        return Record(() => new[] { work() });
    }

    /// <summary>The same for a function that returns arrays, which are kept as <see cref="Pipeline.Results"/>.</summary>
    /// <param name="work">The function.</param>
    public Pipeline Record(Func<GraftArray[]> work)
    {
        Call.NotNull(work, nameof(work));
        RecordBegin();
        var made = new Temporaries(this);
        GraftArray[] results;
        try
        {
            results = work();
            foreach (GraftArray result in results) result.Keep();
        }
        catch
        {
            made.Dispose();
            if (!Handle.IsClosed) RecordEnd().Dispose();
            throw;
        }
        made.Dispose();
        Pipeline pipeline = RecordEnd();
        pipeline.Results = results;
        return pipeline;
    }
}

/// <summary>The arrays and formulas that this thread has made on a context since it began to record.</summary>
internal sealed class Temporaries : IDisposable
{
    [ThreadStatic] private static Temporaries? innermost;

    private readonly Temporaries? outer = innermost;
    private readonly GraftContext context;
    private readonly HashSet<GraftObject> made = [];

    public Temporaries(GraftContext context)
    {
        this.context = context;
        innermost = this;
    }

    public static HashSet<GraftObject>? Of(GraftContext context)
    {
        Temporaries? scope = innermost;
        while (scope is not null && scope.context != context) scope = scope.outer;
        return scope?.made;
    }

    public void Dispose()
    {
        innermost = outer;
        foreach (GraftObject each in made) each.Dispose();
    }
}
