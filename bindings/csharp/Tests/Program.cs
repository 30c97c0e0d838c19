using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Graft.Tests;

/// <summary>Gives a fresh context to each public static method of the classes whose names end in Tests.</summary>
internal static class Program
{
    private static int Main()
    {
        MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .ToArray();
        using var probe = new GraftContext();
        bool onGpu = probe.Device != Device.Cpu;
        MethodInfo[] chosen = tests.Where(test => onGpu || !test.IsDefined(typeof(NeedsGpuAttribute))).ToArray();
        int failed = chosen.Count(test => !Passes(test));
        Console.WriteLine($"C#, {IntPtr.Size * 8}-bit, on {probe.DeviceName}: {chosen.Length - failed} passed, " +
                          $"{failed} failed, {tests.Length - chosen.Length} need a GPU");
        if (chosen.Length == 0) Console.WriteLine("FAILED: no tests were found");
        return failed == 0 && chosen.Length > 0 ? 0 : 1;
    }

    private static bool Passes(MethodInfo test)
    {
        try
        {
            using var context = new GraftContext();
            (test.Invoke(null, [context]) as Task)?.Wait();
            return true;
        }
        catch (Exception error)
        {
            Console.WriteLine($"FAILED {test.Name}: {error.InnerException ?? error}");
            return false;
        }
    }
}

[AttributeUsage(AttributeTargets.Method)]
internal sealed class NeedsGpuAttribute : Attribute;

internal static class Check
{
    public static void That(bool holds, string what, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new InvalidOperationException($"line {line}: {what}");
    }

    public static void Equal<T>(T actual, T expected, [CallerLineNumber] int line = 0) =>
        That(Equals(actual, expected), $"got {actual}, expected {expected}", line);

    public static void Same<T>(IEnumerable<T> actual, T[] expected, [CallerLineNumber] int line = 0) =>
        That(actual.SequenceEqual(expected),
             $"got {string.Join(" ", actual)}, expected {string.Join(" ", expected)}", line);

    public static void Fails(Status status, string words, Action action, [CallerLineNumber] int line = 0) =>
        Equal(Throws<GraftException>(words, action, line).Status, status, line);

    public static T Throws<T>(string words, Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        // On a thread of its own: under Wine 8, a .NET 8 thread that has caught one exception crashes at the next.
        Exception? thrown = null;
        var thread = new Thread(() =>
        {
            try
            {
                action();
            }
            catch (Exception error)
            {
                thrown = error;
            }
        });
        thread.Start();
        thread.Join();
        That(thrown is T && thrown.Message.Contains(words),
             $"got '{thrown}', expected {typeof(T).Name} '{words}'", line);
        return (T)thrown!;
    }
}
