// The functions and structs of posse.h. Every struct is blittable, so a call copies and allocates nothing.

using System;
using System.Runtime.InteropServices;

namespace Posse
{
    [StructLayout(LayoutKind.Sequential)]
    internal struct RawOrders
    {
        public ulong Tick;
        public IntPtr Bark;
        public BodyPose Pose;
        public Vec2 Destination;
        public Vec2 LookAt;
        public Gait Gait;
        public float Speed;
        public float TurnRate;
        public float Awareness;
        public Alert Alert;
        public Intruder Touched;
        public byte HasDestination;
        public byte IsTouching;
        public byte IsTorchLit;
        public byte IsRadioing;
        public byte IsDown;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawEvent
    {
        public IntPtr Name;
        public EventKind Kind;
        public Guard Guard;
        public Guard Patient;
        public Vec2 At;
        public byte IsOn;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawHeat
    {
        public IntPtr Values;
        public Vec2 Origin;
        public float Cell;
        public uint Columns;
        public uint Rows;
    }

    internal static class Native
    {
        private const string Library = "posse_c";
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        internal static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                throw new PosseException(status, Text.FromUtf8(posse_last_error()));
            }
        }

        internal static IntPtr CountOf(Array items) => (IntPtr)(items == null ? 0 : items.Length);

        [DllImport(Library, CallingConvention = Cdecl)]
        private static extern IntPtr posse_last_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_from_text(byte[] map, float cell, out ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_from_cells(
            uint columns, uint rows, byte[] cells, float cell, out ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_from_walls(
            Vec2 min, Vec2 max, Vec2[] points, IntPtr pointCount, int[] sizes, IntPtr wallCount, float cell, out ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_from_navmesh(
            Vec2[] vertices, IntPtr vertexCount, int[] indices, IntPtr indexCount, float agentRadius, float cell, out ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_set_origin(ulong level, Vec2 origin);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_set_y_up(ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_to_text(ulong level, [Out] byte[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_level_free(ulong level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_squad_new(ulong level, byte[] roles, out ulong squad);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_squad_free(ulong squad);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_update(ulong squad, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_set_budget(ulong squad, uint guards);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_lag(ulong squad, out double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_seconds_to_next_tick(ulong squad, out double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_save(ulong squad, out IntPtr bytes, out IntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_load(byte[] bytes, IntPtr size, out ulong squad);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_start_recording(ulong squad, byte[] path);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_stop_recording(ulong squad);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_spawn(
            ulong squad, byte[] name, byte[] role, BodyPose pose, Vec2[] route, IntPtr routeCount, out Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_despawn(ulong squad, Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_guards(ulong squad, [Out] uint[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_find_guard(ulong squad, byte[] name, out Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_guard_name(ulong squad, Guard guard, out IntPtr name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_place(ulong squad, Guard guard, BodyPose pose);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_walk_from(ulong squad, Guard guard, BodyPose pose);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_knock_out(ulong squad, Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_kill(ulong squad, Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_wake(ulong squad, Guard guard);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_find_intruder(ulong squad, byte[] name, out Intruder intruder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_place_intruder(ulong squad, Intruder intruder, Vec2 position);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_set_running(
            ulong squad, Intruder intruder, [MarshalAs(UnmanagedType.U1)] bool isRunning);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_remove_intruder(ulong squad, Intruder intruder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_retire_intruder(ulong squad, Intruder intruder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_new_round(ulong squad);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_noise(ulong squad, Vec2 at, float loudness);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_switch(
            ulong squad, byte[] fixture, [MarshalAs(UnmanagedType.U1)] bool isOn, Cause cause);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_is_on(ulong squad, byte[] fixture, out byte isOn);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_tip(ulong squad, Guard guard, Intruder intruder, Vec2 at, float radius);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_report_sight(
            ulong squad, Guard guard, Intruder intruder, Sight sight, float exposure);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_report_sound(ulong squad, Guard guard, Vec2 at);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_report_reading(
            ulong squad, Guard guard, byte[] sensor, Intruder intruder, float[] values, IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_orders(ulong squad, Guard guard, out RawOrders orders);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_path(
            ulong squad, Guard guard, [Out] Vec2[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_follow(
            ulong squad, Guard guard, BodyPose pose, float seconds, out BodyPose moved);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_events(
            ulong squad, [Out] RawEvent[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_shapes(
            ulong squad, Guard guard, [Out] Line[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_wall_shapes(
            ulong squad, [Out] Line[] buffer, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status posse_heat(ulong squad, Guard guard, Intruder intruder, out RawHeat heat);
    }
}
