using System;

namespace Graft;

/// <summary>The native library and the devices, and the routines that belong to no one array.</summary>
public static unsafe partial class GraftLibrary
{
    /// <summary>The native library's version.</summary>
    public static Version Version
    {
        get
        {
            int major = 0, minor = 0, patch = 0;
            Native.graft_version(&major, &minor, &patch);
            return new Version(major, minor, patch);
        }
    }

    /// <summary>The native library's full path, or null until it is loaded.</summary>
    public static string? Path => Loader.LoadedPath;

    /// <summary>
    /// Loads the native library from a path, before any other use of Graft. Without this call it is taken from the
    /// variable GRAFT_LIBRARY, or else from the program's folder, in the process's bitness.
    /// </summary>
    /// <param name="path">The path of graft.dll or libgraft.so.</param>
    /// <exception cref="GraftException">The file is missing, of the other bitness, or too old.</exception>
    public static void Load(string path) => Loader.Load(Call.NotNull(path, nameof(path)));
}
