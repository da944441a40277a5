// The script of bindings/squad/examples/session.rs. Usage: Session FPS LEVEL_TEXT ROLES_TEXT

using System;
using System.Collections.Generic;
using System.Text;
using Posse;

internal static class Session
{
    private static readonly double[,] ThiefRoute = { { 27.5, 1.5 }, { 16.5, 1.5 }, { 16.5, 4.5 }, { 6.5, 4.5 }, { 6.5, 9.5 }, { 26.5, 9.5 } };
    private static readonly double[,] CyRoute = { { 27.5, 10.5 }, { 17.5, 10.5 } };

    private static void Main(string[] args)
    {
        int fps = int.Parse(args[0]);
        var squad = new Squad(Level.FromText(args[1], 1f), args[2]);
        Guard cy = squad.Spawn("cy", CyAt(0));
        squad.Place(cy, CyAt(0));
        squad.PlaceIntruder(Intruder.First, Along(ThiefRoute, 0));
        var log = new StringBuilder();
        ulong printed = 0;
        uint dice = 1;
        for (double now = 0; now < 60;)
        {
            dice = unchecked(dice * 1664525 + 1013904223);
            double seconds = fps == 0 ? (2 + (dice >> 16) % 39) / 1000.0 : 1.0 / fps;
            squad = PlayEvents(squad, now, now + seconds);
            now += seconds;
            squad.ReportSight(cy, Intruder.First, now >= 8 && now < 10 ? Sight.Exposed : Sight.Hidden, 0.5f);
            squad.Place(cy, CyAt(now));
            squad.PlaceIntruder(Intruder.First, Along(ThiefRoute, now));
            squad.Update(seconds);
            if (squad.GetOrders(cy).Tick > printed)
            {
                printed = squad.GetOrders(cy).Tick;
                PrintOrders(squad, log);
            }
        }
        Console.Write(log);
    }

    private static Squad PlayEvents(Squad squad, double start, double end)
    {
        Func<double, bool> isDue = time => start < time && time <= end;
        var route = new[] { new Vec2(25.5f, 6.5f), new Vec2(21.5f, 5.5f) };
        if (isDue(3)) squad.Noise(new Vec2(10.5f, 9.5f));
        if (isDue(12)) squad.Spawn("di", new BodyPose(route[0], new Vec2(0f, -1f)), "sentry", route);
        if (isDue(17)) squad.Switch("vault", true, Cause.Intruder);
        if (isDue(30)) squad.KnockOut(squad.FindGuard("bob"));
        if (isDue(45)) squad.Despawn(squad.FindGuard("di"));
        return isDue(35) ? Squad.Load(squad.Save()) : squad;
    }

    private static BodyPose CyAt(double now) => new BodyPose(Along(CyRoute, now), new Vec2(-1f, 0f));

    private static Vec2 Along(double[,] route, double now)
    {
        int leg = (int)(now / 8);
        int from = leg % route.GetLength(0);
        int to = (leg + 1) % route.GetLength(0);
        Func<int, float> mix = axis => (float)(route[from, axis] + (route[to, axis] - route[from, axis]) * (now / 8 - leg));
        return new Vec2(mix(0), mix(1));
    }

    private static void PrintOrders(Squad squad, StringBuilder log)
    {
        var guards = new List<Guard>();
        var points = new List<Vec2>();
        squad.GetGuards(guards);
        foreach (Guard guard in guards)
        {
            Orders orders = squad.GetOrders(guard);
            log.Append($"{orders.Tick} {squad.NameOf(guard)} {(int)orders.Alert} {(int)orders.Gait} {orders.Bark ?? "-"} ");
            log.Append(orders.IsDown ? 1 : 0).Append(orders.IsRadioing ? 1 : 0).Append(orders.Touching != null ? 1 : 0);
            squad.GetPath(guard, points);
            if (orders.Destination != null) points.Insert(0, orders.Destination.Value);
            points.InsertRange(0, new[] { new Vec2(orders.Speed, orders.Awareness), orders.LookAt });
            foreach (Vec2 point in points)
            {
                log.Append($" {BitConverter.SingleToInt32Bits(point.X):x8},{BitConverter.SingleToInt32Bits(point.Y):x8}");
            }
            log.Append('\n');
        }
    }
}
