using System;
using System.ComponentModel;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

namespace Graft;

/// <summary>Loads the native library by its full path, so that no search path or working folder matters.</summary>
internal static unsafe class Loader
{
    private const int NotThisBitness = 193; // ERROR_BAD_EXE_FORMAT
    private const int BindNow = 2; // RTLD_NOW

    private static readonly object Gate = new();
    private static readonly bool OnWindows = Path.DirectorySeparatorChar == '\\';
    private static readonly string Platform = (OnWindows ? "win" : "linux") + (IntPtr.Size == 8 ? "-x64" : "-x86");
    private static volatile IntPtr[]? exports;

    public static string? LoadedPath { get; private set; }

    public static IntPtr Export(int slot) => (exports ?? Load(null))[slot];

    public static IntPtr[] Load(string? path)
    {
        lock (Gate)
        {
            if (exports is null)
            {
                path = Path.GetFullPath(path ?? Find());
                IntPtr[] found = Bind(path);
                LoadedPath = path;
                exports = found;
            }
            else if (path is not null && Path.GetFullPath(path) != LoadedPath)
            {
                throw new InvalidOperationException($"Graft is already loaded from {LoadedPath}: call Load first");
            }
            return exports;
        }
    }

    private static string Find()
    {
        if (Environment.GetEnvironmentVariable("GRAFT_LIBRARY") is { Length: > 0 } chosen) return chosen;

        // A plug-in's files lie beside its assembly, not beside the host. A single-file program has no such location.
        string assembly = typeof(Loader).Assembly.Location;
        string?[] roots =
        [
            assembly.Length > 0 ? Path.GetDirectoryName(assembly) : null,
            AppDomain.CurrentDomain.BaseDirectory,
            AppDomain.CurrentDomain.RelativeSearchPath,
        ];
        string file = OnWindows ? "graft.dll" : "libgraft.so";
        string[] places = roots.OfType<string>()
            .SelectMany(root => new[] { Path.Combine(root, "graft", Platform, file), Path.Combine(root, file) })
            .Distinct()
            .ToArray();
        return places.FirstOrDefault(File.Exists) ?? throw new GraftException(
            Status.NotLoaded,
            $"{file} was not found at {string.Join(" or ", places)}. Add the Graft.Gpu package to the program's " +
            "project, or give the file's path to GraftLibrary.Load or in the variable GRAFT_LIBRARY");
    }

    private static IntPtr[] Bind(string path)
    {
        IntPtr library = Open(path);
        IntPtr Lookup(string name) => OnWindows ? GetProcAddress(library, name) : dlsym(library, name);

        var version = (delegate* unmanaged[Stdcall]<int*, int*, int*, Status>)Lookup("graft_version");
        if (version == null) throw Refusal(path, "it is a library, but not Graft");
        int major = 0, minor = 0;
        version(&major, &minor, null);
        IntPtr[] found = Array.ConvertAll(Native.Exports, Lookup);
        int missing = Array.IndexOf(found, IntPtr.Zero);
        if (major == Native.NeededVersion.Major && minor >= Native.NeededVersion.Minor && missing < 0) return found;
        string lack = missing < 0 ? "" : $" without {Native.Exports[missing]}";
        throw Refusal(
            path, $"it is version {major}.{minor}{lack}, and this binding needs {Native.NeededVersion} or later");
    }

    private static IntPtr Open(string path)
    {
        if (!File.Exists(path)) throw Refusal(path, "there is no such file");
        if (!OnWindows) dlerror(); // Binding it later would clear the error.
        IntPtr library = OnWindows ? LoadLibraryW(path) : dlopen(Utf8.Encode(path, nameof(path)), BindNow);
        if (library != IntPtr.Zero) return library;
        if (!OnWindows) throw Refusal(path, Marshal.PtrToStringAnsi(dlerror()));
        int error = Marshal.GetLastWin32Error();
        throw Refusal(path, error == NotThisBitness
            ? $"this program is {IntPtr.Size * 8}-bit and the file is not: use {Platform}\\graft.dll"
            : new Win32Exception(error).Message);
    }

    private static GraftException Refusal(string path, string? cause) =>
        new(Status.NotLoaded, $"Cannot load {path}: {cause}");

    [DllImport("kernel32", CharSet = CharSet.Unicode, ExactSpelling = true, SetLastError = true)]
    private static extern IntPtr LoadLibraryW(string path);

    [DllImport("kernel32", CharSet = CharSet.Ansi, ExactSpelling = true)]
    private static extern IntPtr GetProcAddress(IntPtr library, string name);

    [DllImport("libdl.so.2")]
    private static extern IntPtr dlopen(byte[] path, int flags);

    [DllImport("libdl.so.2")]
    private static extern IntPtr dlsym(IntPtr library, string name);

    [DllImport("libdl.so.2")]
    private static extern IntPtr dlerror();
}
