using System;
using System.Collections.Generic;

namespace Posse
{
    /// <summary>A floor plan, in metres. It can be disposed of once the squad has been made.</summary>
    public sealed class Level : IDisposable
    {
        /// <summary>A size of cell that suits people in buildings.</summary>
        public const float DefaultCell = 0.5f;

        internal ulong Handle { get; }

        private Level(ulong handle)
        {
            Handle = handle;
        }

        ~Level()
        {
            Native.posse_level_free(Handle);
        }

        /// <summary>From a text map, in which # is wall, . is floor, ~ is glass and 1 to 9 are foliage.</summary>
        public static Level FromText(string map, float cell)
        {
            Native.Check(Native.posse_level_from_text(Text.Encoded(map), cell, out ulong handle));
            return new Level(handle);
        }

        /// <summary>From one flag for each cell, as isWall[row, column]. The first is at the origin.</summary>
        public static Level FromCells(bool[,] isWall, float cell)
        {
            var cells = new byte[isWall.Length];
            Buffer.BlockCopy(isWall, 0, cells, 0, cells.Length);
            uint columns = (uint)isWall.GetLength(1);
            uint rows = (uint)isWall.GetLength(0);
            Native.Check(Native.posse_level_from_cells(columns, rows, cells, cell, out ulong handle));
            return new Level(handle);
        }

        /// <summary>Floor from min to max, except for the walls. Each is a solid polygon, or a line of two points.</summary>
        public static Level FromWalls(Vec2 min, Vec2 max, IEnumerable<Vec2[]> walls, float cell = DefaultCell)
        {
            var points = new List<Vec2>();
            var sizes = new List<int>();
            foreach (Vec2[] wall in walls)
            {
                points.AddRange(wall);
                sizes.Add(wall.Length);
            }
            Native.Check(Native.posse_level_from_walls(
                min, max, points.ToArray(), (IntPtr)points.Count, sizes.ToArray(), (IntPtr)sizes.Count, cell, out ulong handle));
            return new Level(handle);
        }

        /// <summary>Floor on a navmesh, widened by the radius with which it was baked. Three indices make a triangle.</summary>
        public static Level FromNavMesh(Vec2[] vertices, int[] indices, float agentRadius, float cell = DefaultCell)
        {
            Native.Check(Native.posse_level_from_navmesh(
                vertices, Native.CountOf(vertices), indices, Native.CountOf(indices), agentRadius, cell, out ulong handle));
            return new Level(handle);
        }

        /// <summary>Moves the level, so that its corner with the least x and y is at origin.</summary>
        public Level At(Vec2 origin)
        {
            Native.Check(Native.posse_level_set_origin(Handle, origin));
            return this;
        }

        /// <summary>Says that y points up the screen. The first row of a text map or of cells then has the greatest y.</summary>
        public Level WithYUp()
        {
            Native.Check(Native.posse_level_set_y_up(Handle));
            return this;
        }

        /// <summary>The level as a text map, with which to check what became of a game's geometry.</summary>
        public string ToText()
        {
            Native.Check(Native.posse_level_to_text(Handle, null, IntPtr.Zero, out IntPtr count));
            var bytes = new byte[(int)count];
            Native.Check(Native.posse_level_to_text(Handle, bytes, count, out count));
            GC.KeepAlive(this);
            return System.Text.Encoding.UTF8.GetString(bytes, 0, bytes.Length - 1);
        }

        public void Dispose()
        {
            Native.posse_level_free(Handle);
            GC.SuppressFinalize(this);
        }
    }
}
