using System;
using System.Runtime.InteropServices;

namespace Posse
{
    /// <summary>
    /// The guards of one level. In each frame, say where the bodies are and what has happened, call Update, and read each
    /// guard's orders. Only Spawn, Save and a refused call make garbage. Use a squad from one thread at a time.
    /// </summary>
    public sealed partial class Squad : IDisposable
    {
        /// <summary>The loudness of a thrown stone.</summary>
        public const float Stone = 4f;

        private readonly ulong handle;
        private readonly Text text = new Text();

        /// <summary>Makes a squad. The roles are TOML in the words of a scenario file.</summary>
        public Squad(Level level, string roles = "")
        {
            Check(Native.posse_squad_new(level.Handle, Text.Encoded(roles), out handle));
            GC.KeepAlive(level);
        }

        private Squad(ulong handle)
        {
            this.handle = handle;
        }

        ~Squad()
        {
            if (handle != 0)
            {
                Native.posse_squad_free(handle);
            }
        }

        /// <summary>The squad that was saved. It goes on exactly as that one would have, with the same handles.</summary>
        public static Squad Load(byte[] save)
        {
            Native.Check(Native.posse_load(save, Native.CountOf(save), out ulong handle));
            return new Squad(handle);
        }

        /// <summary>Everything, the level and the roles included.</summary>
        public byte[] Save()
        {
            Check(Native.posse_save(handle, out IntPtr bytes, out IntPtr size));
            var save = new byte[(int)size];
            Marshal.Copy(bytes, save, 0, save.Length);
            GC.KeepAlive(this);
            return save;
        }

        /// <summary>Moves the squad on by a frame.</summary>
        public void Update(double seconds) => Check(Native.posse_update(handle, seconds));

        /// <summary>Lets at most this many guards think in one update, or any number if it is 0.</summary>
        public void SetBudget(uint guards) => Check(Native.posse_set_budget(handle, guards));

        /// <summary>How many seconds the guards are behind the game, because of the budget.</summary>
        public double Lag()
        {
            Check(Native.posse_lag(handle, out double seconds));
            return seconds;
        }

        /// <summary>The seconds until the squad next samples the game.</summary>
        public double SecondsToNextTick()
        {
            Check(Native.posse_seconds_to_next_tick(handle, out double seconds));
            return seconds;
        }

        /// <summary>Records the squad to a new file, which `posse replay` opens.</summary>
        public void StartRecording(string path) => Check(Native.posse_start_recording(handle, text.Borrowed(path)));

        public void StopRecording() => Check(Native.posse_stop_recording(handle));

        /// <summary>Adds a guard. A route of one point is a post, and a longer one is a patrol.</summary>
        public Guard Spawn(string name, BodyPose pose, string role = null, Vec2[] route = null)
        {
            Check(Native.posse_spawn(
                handle, Text.Encoded(name), Text.Encoded(role), pose, route, Native.CountOf(route), out Guard guard));
            return guard;
        }

        /// <summary>Removes a guard. Its comrades suspect nothing, unless it had been taken down.</summary>
        public void Despawn(Guard guard) => Check(Native.posse_despawn(handle, guard));

        /// <summary>Says where a guard's body is at the end of this frame. From now on the game moves it.</summary>
        public void Place(Guard guard, BodyPose pose) => Check(Native.posse_place(handle, guard, pose));

        /// <summary>Puts a guard's body at a pose. From now on the squad walks it, as it does a new guard.</summary>
        public void WalkFrom(Guard guard, BodyPose pose) => Check(Native.posse_walk_from(handle, guard, pose));

        /// <summary>Takes a guard down until a comrade revives it, or until Wake.</summary>
        public void KnockOut(Guard guard) => Check(Native.posse_knock_out(handle, guard));

        /// <summary>Takes a guard down, so that no comrade can revive it.</summary>
        public void Kill(Guard guard) => Check(Native.posse_kill(handle, guard));

        public void Wake(Guard guard) => Check(Native.posse_wake(handle, guard));

        /// <summary>Says where an intruder is at the end of this frame.</summary>
        public void PlaceIntruder(Intruder intruder, Vec2 position) =>
            Check(Native.posse_place_intruder(handle, intruder, position));

        /// <summary>Takes an intruder's body out of the level until it is placed again. Guards go on hunting it.</summary>
        public void RemoveIntruder(Intruder intruder) => Check(Native.posse_remove_intruder(handle, intruder));

        /// <summary>Says whether an intruder runs, which makes its footsteps loud.</summary>
        public void SetRunning(Intruder intruder, bool isRunning) => Check(Native.posse_set_running(handle, intruder, isRunning));

        /// <summary>Tells the guards that an intruder has been caught or has got away.</summary>
        public void RetireIntruder(Intruder intruder) => Check(Native.posse_retire_intruder(handle, intruder));

        /// <summary>Makes the guards calm, and wipes their beliefs. Every intruder is at large again.</summary>
        public void NewRound() => Check(Native.posse_new_round(handle));

        /// <summary>Makes a noise, which travels round walls.</summary>
        public void Noise(Vec2 at, float loudness = Stone) => Check(Native.posse_noise(handle, at, loudness));

        /// <summary>Opens or closes a door or a locker, switches a lamp, or takes or returns loot.</summary>
        public void Switch(string fixture, bool isOn, Cause cause) =>
            Check(Native.posse_switch(handle, text.Borrowed(fixture), isOn, cause));

        /// <summary>Tells a guard that an intruder is probably within a radius of a point.</summary>
        public void Tip(Guard guard, Intruder intruder, Vec2 at, float radius) =>
            Check(Native.posse_tip(handle, guard, intruder, at, radius));

        /// <summary>
        /// Gives the result of the engine's own ray casts, which holds until the next one, or for half a second.
        /// The exposure, from 0 to 1, is for Sight.Exposed.
        /// </summary>
        public void ReportSight(Guard guard, Intruder intruder, Sight sight, float exposure = 1f) =>
            Check(Native.posse_report_sight(handle, guard, intruder, sight, exposure));

        /// <summary>Says that a guard has heard something, by the engine's own acoustics.</summary>
        public void ReportSound(Guard guard, Vec2 at) => Check(Native.posse_report_sound(handle, guard, at));

        /// <summary>Gives the next tick's reading of the guard's sensor of this kind. Lengths are in cells.</summary>
        public void ReportReading(Guard guard, string sensor, Intruder intruder, float[] values) =>
            Check(Native.posse_report_reading(handle, guard, text.Borrowed(sensor), intruder, values, Native.CountOf(values)));

        /// <summary>Frees the squad, and finishes any recording. Call StopRecording first to hear of a failure in that.</summary>
        public void Dispose()
        {
            Native.posse_squad_free(handle);
            GC.SuppressFinalize(this);
        }

        /// <summary>The finalizer must not free the squad while the call that gave this status is under way.</summary>
        private void Check(Status status)
        {
            GC.KeepAlive(this);
            Native.Check(status);
        }
    }
}
