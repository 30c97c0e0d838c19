using System;

namespace Graft;

/// <summary>A call failed. The message names the function, the argument, the fault and the remedy.</summary>
public sealed class GraftException : Exception
{
    internal GraftException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public Status Status { get; }
}
