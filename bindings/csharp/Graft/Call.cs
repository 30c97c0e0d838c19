using System;
using System.Text;

namespace Graft;

/// <summary>One call of a C function, which is repeated once if memory ran out before it changed its inputs.</summary>
internal unsafe struct Call
{
    public const int MaxRank = 8;

    private const int MessageRoom = 2048;

    // The end of the library's message, when a call that works in place has stopped part of the way.
    private const string DoNotRepeat = "an input that is also an output may have changed";

    private bool collected;

    public delegate Status Fill(byte* room, int capacity, int* length);

    /// <summary>Throws on failure, unless unreachable arrays may be holding the memory that was lacking.</summary>
    public bool MustRepeat(Status status)
    {
        if (status == Status.Ok) return false;
        string message = LastError();
        if (status != Status.OutOfMemory || collected || message.EndsWith(DoNotRepeat, StringComparison.Ordinal))
        {
            throw new GraftException(status, message);
        }
        GC.Collect();
        GC.WaitForPendingFinalizers();
        collected = true;
        return true;
    }

    /// <summary>Gives the text of a call that takes a buffer, its capacity and a place for the length.</summary>
    public static string Text(Fill fill)
    {
        var call = new Call();
        for (var text = new byte[MessageRoom]; ;)
        {
            int length = 0;
            Status status;
            fixed (byte* room = text) status = fill(room, text.Length, &length);
            if (length >= text.Length) text = new byte[length + MessageRoom];
            else if (!call.MustRepeat(status)) return Utf8.Decode(text, length);
        }
    }

    public static T NotNull<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    public static IntPtr[] KeysOf(GraftArray[] arrays) => Array.ConvertAll(arrays, array => array?.Key ?? default);

    public static T[] First<T>(T[] values, int count)
    {
        Array.Resize(ref values, count);
        return values;
    }

    private static string LastError()
    {
        var message = new byte[MessageRoom];
        int length = 0;
        fixed (byte* room = message) Native.graft_last_error(room, message.Length, &length);
        return Utf8.Decode(message, length);
    }
}

internal static class Utf8
{
    public static byte[] Encode(string text, string name) => Call.NotNull(text, name).IndexOf('\0') < 0
        ? Encoding.UTF8.GetBytes(text + '\0')
        : throw new ArgumentException("The text holds a zero character, at which it would be cut off", name);

    public static string Decode(byte[] text, int length) => Encoding.UTF8.GetString(text, 0, length);
}
