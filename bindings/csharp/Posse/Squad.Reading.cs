// What a game reads from its squad. A method that takes a list replaces its contents, so keep the list for the next frame.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Posse
{
    public sealed partial class Squad
    {
        private uint[] guardBuffer = new uint[64];
        private Vec2[] pathBuffer = new Vec2[256];
        private RawEvent[] eventBuffer = new RawEvent[64];
        private Line[] lineBuffer = new Line[512];

        public Orders GetOrders(Guard guard)
        {
            Check(Native.posse_orders(handle, guard, out RawOrders raw));
            return new Orders
            {
                Tick = raw.Tick,
                Pose = raw.Pose,
                Destination = raw.HasDestination != 0 ? raw.Destination : (Vec2?)null,
                Gait = raw.Gait,
                Speed = raw.Speed,
                LookAt = raw.LookAt,
                TurnRate = raw.TurnRate,
                Awareness = raw.Awareness,
                Alert = raw.Alert,
                Bark = Decoded(raw.Bark),
                IsTorchLit = raw.IsTorchLit != 0,
                IsRadioing = raw.IsRadioing != 0,
                IsDown = raw.IsDown != 0,
                Touching = raw.IsTouching != 0 ? raw.Touched : (Intruder?)null,
            };
        }

        /// <summary>The pose of a body that obeys the guard's orders for a frame. It is a controller for a game that has none.</summary>
        public BodyPose Follow(Guard guard, BodyPose pose, float seconds)
        {
            Check(Native.posse_follow(handle, guard, pose, seconds, out BodyPose moved));
            return moved;
        }

        /// <summary>The corners of a way to the guard's destination, nearest first.</summary>
        public void GetPath(Guard guard, List<Vec2> corners)
        {
            IntPtr count;
            do
            {
                Check(Native.posse_path(handle, guard, pathBuffer, Native.CountOf(pathBuffer), out count));
            }
            while (HadToGrow(ref pathBuffer, count));
            Copy(pathBuffer, count, corners);
        }

        /// <summary>What the guards did to the level and to one another in the last update.</summary>
        public void GetEvents(List<SquadEvent> events)
        {
            IntPtr count;
            do
            {
                Check(Native.posse_events(handle, eventBuffer, Native.CountOf(eventBuffer), out count));
            }
            while (HadToGrow(ref eventBuffer, count));
            events.Clear();
            for (int i = 0; i < (int)count; i++)
            {
                RawEvent raw = eventBuffer[i];
                events.Add(new SquadEvent
                {
                    Kind = raw.Kind,
                    Guard = raw.Guard,
                    Name = Decoded(raw.Name),
                    IsOn = raw.IsOn != 0,
                    Patient = raw.Patient,
                    At = raw.At,
                });
            }
        }

        /// <summary>Every guard, in the order in which they joined.</summary>
        public void GetGuards(List<Guard> guards)
        {
            IntPtr count;
            do
            {
                Check(Native.posse_guards(handle, guardBuffer, Native.CountOf(guardBuffer), out count));
            }
            while (HadToGrow(ref guardBuffer, count));
            guards.Clear();
            for (int i = 0; i < (int)count; i++)
            {
                guards.Add((Guard)guardBuffer[i]);
            }
        }

        public Guard FindGuard(string name)
        {
            Check(Native.posse_find_guard(handle, text.Borrowed(name), out Guard guard));
            return guard;
        }

        public string NameOf(Guard guard)
        {
            Check(Native.posse_guard_name(handle, guard, out IntPtr name));
            return Decoded(name);
        }

        public Intruder FindIntruder(string name)
        {
            Check(Native.posse_find_intruder(handle, text.Borrowed(name), out Intruder intruder));
            return intruder;
        }

        /// <summary>Whether a door or a locker is open, a lamp is lit, or loot is in its place.</summary>
        public bool IsOn(string fixture)
        {
            Check(Native.posse_is_on(handle, text.Borrowed(fixture), out byte isOn));
            return isOn != 0;
        }

        /// <summary>The lines of one guard's sensors and path, and of the peaks of its beliefs.</summary>
        public void GetShapes(Guard guard, List<Line> lines)
        {
            IntPtr count;
            do
            {
                Check(Native.posse_shapes(handle, guard, lineBuffer, Native.CountOf(lineBuffer), out count));
            }
            while (HadToGrow(ref lineBuffer, count));
            Copy(lineBuffer, count, lines);
        }

        /// <summary>The lines round the floor, with closed doors as wall.</summary>
        public void GetWallShapes(List<Line> lines)
        {
            IntPtr count;
            do
            {
                Check(Native.posse_wall_shapes(handle, lineBuffer, Native.CountOf(lineBuffer), out count));
            }
            while (HadToGrow(ref lineBuffer, count));
            Copy(lineBuffer, count, lines);
        }

        /// <summary>Where a guard believes that an intruder is. For Guard.None, it is the mean over all who are awake.</summary>
        public void GetHeat(Guard guard, Intruder intruder, Heat heat)
        {
            Check(Native.posse_heat(handle, guard, intruder, out RawHeat raw));
            heat.Origin = raw.Origin;
            heat.Cell = raw.Cell;
            heat.Columns = (int)raw.Columns;
            heat.Rows = (int)raw.Rows;
            Array.Resize(ref heat.Values, heat.Columns * heat.Rows);
            Marshal.Copy(raw.Values, heat.Values, 0, heat.Values.Length);
            GC.KeepAlive(this);
        }

        private string Decoded(IntPtr name)
        {
            string decoded = text.Decoded(name);
            GC.KeepAlive(this);
            return decoded;
        }

        private static bool HadToGrow<T>(ref T[] buffer, IntPtr count)
        {
            bool isTooSmall = (int)count > buffer.Length;
            if (isTooSmall)
            {
                buffer = new T[2 * (int)count];
            }
            return isTooSmall;
        }

        private static void Copy<T>(T[] buffer, IntPtr count, List<T> list)
        {
            list.Clear();
            for (int i = 0; i < (int)count; i++)
            {
                list.Add(buffer[i]);
            }
        }
    }
}
