// The values that pass between a game and its squad. Lengths are in metres.

using System;
using System.Runtime.InteropServices;

namespace Posse
{
    /// <summary>A point or a direction on the ground. A 3D game gives its two horizontal axes.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vec2
    {
        public float X;
        public float Y;

        public Vec2(float x, float y)
        {
            X = x;
            Y = y;
        }

        public override string ToString() => $"({X}, {Y})";
    }

    /// <summary>Where a body is, and which way it looks. Unity has a type called Pose, so this one is not.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct BodyPose
    {
        public Vec2 Position;
        /// <summary>A direction, of any length but 0.</summary>
        public Vec2 Facing;

        public BodyPose(Vec2 position, Vec2 facing)
        {
            Position = position;
            Facing = facing;
        }
    }

    /// <summary>The handle of a guard. It stays valid across a save. As an enum, it compares and hashes with no garbage.</summary>
    public enum Guard : uint { None = 0 }

    /// <summary>An intruder, by its index among the targets.</summary>
    public enum Intruder : uint { First = 0 }

    public enum Gait { Stand, Walk, Run }

    public enum Alert { Calm, Suspicious, Searching, Chasing }

    /// <summary>Who changed a door, a lamp or some loot. A guard takes only an intruder's change for a clue.</summary>
    public enum Cause { Intruder, Routine }

    /// <summary>What the engine's own ray casts say that a guard sees.</summary>
    public enum Sight { ByGrid, Hidden, Exposed, Seen }

    /// <summary>What one guard wants its body to do, and its state of mind.</summary>
    public struct Orders
    {
        /// <summary>The tick at which these orders were given.</summary>
        public ulong Tick;
        /// <summary>Where the squad has walked the body, or else where the game last placed it.</summary>
        public BodyPose Pose;
        /// <summary>Where the guard wants to be. <see cref="Squad.GetPath"/> gives a way there.</summary>
        public Vec2? Destination;
        public Gait Gait;
        /// <summary>In metres a second.</summary>
        public float Speed;
        /// <summary>A point to turn towards. The guard sees only where the body faces.</summary>
        public Vec2 LookAt;
        /// <summary>In degrees a second.</summary>
        public float TurnRate;
        /// <summary>The guard's fullest awareness meter, from 0 to 1.</summary>
        public float Awareness;
        public Alert Alert;
        /// <summary>A cue to voice, such as "spotted", or null. It is there only until the next update.</summary>
        public string Bark;
        public bool IsTorchLit;
        /// <summary>Whether the guard is making a radio call. A takedown in time stops the alarm.</summary>
        public bool IsRadioing;
        /// <summary>Whether the guard is knocked out or dead.</summary>
        public bool IsDown;
        /// <summary>An intruder that the guard can lay hands on. The game decides what comes of that.</summary>
        public Intruder? Touching;
    }

    public enum EventKind { Switched, Revived, PickedUp }

    /// <summary>Something that a guard did, for the game to show. The squad already counts it as done.</summary>
    public struct SquadEvent
    {
        public EventKind Kind;
        /// <summary>Who did it. It is None for a locker that swings shut.</summary>
        public Guard Guard;
        /// <summary>The fixture that was switched, or the kind of object that was picked up.</summary>
        public string Name;
        /// <summary>Whether the fixture is now open or lit.</summary>
        public bool IsOn;
        /// <summary>The guard who was revived.</summary>
        public Guard Patient;
        /// <summary>Where the object lay.</summary>
        public Vec2 At;
    }

    public enum Shape { Sight, Sensor, Path, Peak, Wall }

    /// <summary>One straight line of a debug shape.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Line
    {
        public Vec2 From;
        public Vec2 To;
        public Shape Shape;
    }

    /// <summary>A belief, as the probability of each cell. Keep one, and pass it to <see cref="Squad.GetHeat"/> again.</summary>
    public sealed class Heat
    {
        /// <summary>The corner with the least x and y.</summary>
        public Vec2 Origin;
        /// <summary>The side of a cell.</summary>
        public float Cell;
        public int Columns;
        public int Rows;
        /// <summary>Row by row, from the least x and y.</summary>
        public float[] Values = new float[0];
    }

    public enum Status { Ok, Invalid, NullPointer, StaleHandle, DamagedSave, Io, Internal }

    /// <summary>A call was refused, and changed nothing. After Io a recording has stopped, and after Internal the squad is broken.</summary>
    public sealed class PosseException : Exception
    {
        public Status Status { get; }

        internal PosseException(Status status, string message) : base(message)
        {
            Status = status;
        }
    }
}
