using System;

namespace Graft;

/// <summary>The edges of a part, which <see cref="Find"/> seeks at any angle. It never changes.</summary>
public sealed partial class ShapeModel : GraftObject
{
    internal ShapeModel(GraftContext context, IntPtr key) : base(context, key) { }
}
