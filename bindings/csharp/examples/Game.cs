// A small game with no graphics. The engine moves the guards and casts its own rays: crates that Posse knows nothing of
// hide the thief from anybody who has not come round them.

using System;
using System.Collections.Generic;
using Posse;

internal static class Game
{
    private const float Frame = 1f / 60f;
    /// <summary>The crates stand along this x.</summary>
    private const float Crates = 16f;

    private static readonly Vec2 Thief = new Vec2(18f, 2f);
    private static readonly BodyPose Gate = new BodyPose(new Vec2(1f, 1f), new Vec2(0f, 1f));

    private static int Main()
    {
        var pillar = new[] { new Vec2(8f, 3f), new Vec2(11f, 3f), new Vec2(11f, 7f), new Vec2(8f, 7f) };
        using (Level level = Level.FromWalls(new Vec2(0f, 0f), new Vec2(20f, 10f), new[] { pillar }))
        using (var squad = new Squad(level, "preset = 'hard'"))
        {
            var guards = new List<Guard> { squad.Spawn("ada", Gate), squad.Spawn("bob", Gate) };
            var bodies = new List<BodyPose> { Gate, Gate };
            for (int frame = 1; frame < 180 * 60; frame++)
            {
                if (frame == 600)
                {
                    // The thief knocks something over.
                    squad.Noise(Thief, 2 * Squad.Stone);
                }
                squad.PlaceIntruder(Intruder.First, Thief);
                for (int i = 0; i < guards.Count; i++)
                {
                    bodies[i] = squad.Follow(guards[i], bodies[i], Frame);
                    squad.Place(guards[i], bodies[i]);
                    squad.ReportSight(guards[i], Intruder.First, CanSee(bodies[i]) ? Sight.Exposed : Sight.Hidden);
                }
                squad.Update(Frame);
                foreach (Guard guard in guards)
                {
                    Orders orders = squad.GetOrders(guard);
                    if (orders.Bark != null)
                    {
                        Console.WriteLine($"{frame * Frame,5:F1} s  {squad.NameOf(guard)}: {orders.Bark}");
                    }
                    if (orders.Touching != null)
                    {
                        Console.WriteLine($"{frame * Frame,5:F1} s  the thief is caught");
                        return 0;
                    }
                }
            }
        }
        Console.WriteLine("the thief got away");
        return 1;
    }

    /// <summary>The engine's ray cast: the guard is past the crates, and the thief is not behind its back.</summary>
    private static bool CanSee(BodyPose guard)
    {
        float ahead = (Thief.X - guard.Position.X) * guard.Facing.X + (Thief.Y - guard.Position.Y) * guard.Facing.Y;
        return guard.Position.X > Crates && ahead > 0f;
    }
}
