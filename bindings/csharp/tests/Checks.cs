// Calls every method of the wrapper, and checks that a frame makes no garbage. Usage: Checks NEW_FILE

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Posse;

internal static class Checks
{
    private const string Roles = "doors = [{ name = 'tür', at = [6.5, 1.5] }]";
    private static readonly BodyPose Start = new BodyPose(new Vec2(0.5f, 1.5f), new Vec2(1f, 0f));
    private static readonly Vec2 Far = new Vec2(11.5f, 1.5f);

    private static readonly List<Guard> Guards = new List<Guard>(16);
    private static readonly List<Vec2> Corners = new List<Vec2>(256);
    private static readonly List<SquadEvent> Events = new List<SquadEvent>(16);
    private static readonly List<Line> Lines = new List<Line>(1024);
    private static readonly Heat Heat = new Heat();
    private static readonly float[] NoReading = new float[0];
    private static int barks;
    private static int doorsOpened;

    private static void Main(string[] args)
    {
        AFrameMakesNoGarbage();
        EachKindOfLevelHasItsWalls();
        MistakesAreExceptions();
        TakedownsAndRecordingsArrive(args[0]);
    }

    private static Squad MakeSquad() => new Squad(Level.FromText("......#.....\n............\n......#.....", 1f), Roles);

    private static void Expect(bool isTrue, string what)
    {
        if (!isTrue) throw new Exception("expected " + what);
    }

    private static void AFrameMakesNoGarbage()
    {
        Squad squad = MakeSquad();
        squad.Spawn("ada", Start, null, new[] { Start.Position, Far });
        // The first hunt makes the string of each name, which is then kept.
        PlayHunt(squad);
        barks = doorsOpened = 0;
        long before = GC.GetAllocatedBytesForCurrentThread();
        PlayHunt(squad);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(garbage == 0, "no garbage, and not " + garbage + " bytes");
        Expect(barks > 0 && doorsOpened > 0, "barks and events in the measured frames");
        Expect(GC.GetAllocatedBytesForCurrentThread() > before, "the counter to count the strings above");
        Expect(Math.Abs(Heat.Values.Sum() - 1f) < 1e-3 && Heat.Columns == 12 && Heat.Rows == 3, "a belief");
        Expect(Lines.Any(line => line.Shape == Shape.Sight), "a cone");
    }

    private static void PlayHunt(Squad squad)
    {
        BodyPose body = Start;
        squad.NewRound();
        squad.Switch("tür", false, Cause.Routine);
        for (int frame = 0; frame < 900; frame++)
        {
            squad.GetGuards(Guards);
            Guard guard = Guards[0];
            body = squad.Follow(guard, body, 1f / 60f);
            squad.Place(guard, body);
            squad.PlaceIntruder(Intruder.First, Far);
            squad.SetRunning(Intruder.First, true);
            squad.ReportSight(guard, Intruder.First, frame == 30 ? Sight.Seen : Sight.ByGrid);
            squad.ReportReading(guard, "hearing", Intruder.First, NoReading);
            if (frame == 600)
            {
                squad.Noise(Far);
                squad.ReportSound(guard, Far);
                squad.Tip(guard, squad.FindIntruder("intruder"), Far, 2f);
            }
            squad.Update(1.0 / 60);
            barks += squad.GetOrders(guard).Bark == null ? 0 : 1;
            squad.NameOf(squad.FindGuard("ada"));
            squad.GetPath(guard, Corners);
            squad.GetEvents(Events);
            foreach (SquadEvent happened in Events)
            {
                doorsOpened += happened.Name == "tür" && happened.IsOn && happened.Guard == guard && squad.IsOn("tür") ? 1 : 0;
            }
            squad.GetWallShapes(Lines);
            squad.GetShapes(guard, Lines);
            squad.GetHeat(Guard.None, Intruder.First, Heat);
        }
    }

    private static void EachKindOfLevelHasItsWalls()
    {
        var corners = new[] { new Vec2(10f, 20f), new Vec2(12f, 20f), new Vec2(12f, 21f), new Vec2(10f, 21f) };
        var levels = new[]
        {
            Level.FromCells(new[,] { { true, true, true }, { false, false, true } }, 1f).At(corners[0]).WithYUp(),
            Level.FromWalls(corners[0], corners[2], new Vec2[0][]),
            Level.FromNavMesh(corners, new[] { 0, 1, 2, 0, 2, 3 }, 0f),
        };
        Expect(levels[0].ToText() == "###\n..#\n", "the cells as text");
        foreach (Level level in levels)
        {
            new Squad(level).GetWallShapes(Lines);
            Expect(Lines.Count == 4 && Lines.All(line => corners.Contains(line.From) && corners.Contains(line.To)), "a box");
            level.Dispose();
        }
    }

    private static void MistakesAreExceptions()
    {
        Squad squad = MakeSquad();
        Guard ada = squad.Spawn("ada", Start);
        ExpectRefusal(Status.Invalid, "did you mean `tür`", () => squad.IsOn("tur"));
        ExpectRefusal(Status.Invalid, "NaN", () => squad.Update(double.NaN));
        ExpectRefusal(Status.Invalid, "zero", () => squad.Spawn("a\0b", Start));
        ExpectRefusal(Status.NullPointer, "name", () => squad.Spawn(null, Start));
        ExpectRefusal(Status.DamagedSave, "damaged", () => Squad.Load(squad.Save().Take(100).ToArray()));
        squad.Despawn(ada);
        ExpectRefusal(Status.StaleHandle, "despawned", () => squad.GetOrders(ada));
        squad.Dispose();
        squad.Dispose();
        ExpectRefusal(Status.StaleHandle, "freed", () => squad.Update(0.1));
    }

    private static void ExpectRefusal(Status status, string words, Action call)
    {
        try
        {
            call();
        }
        catch (PosseException refusal)
        {
            Expect(refusal.Status == status && refusal.Message.Contains(words), $"{words}, and not: {refusal.Message}");
            return;
        }
        Expect(false, "a refusal with " + words);
    }

    private static void TakedownsAndRecordingsArrive(string path)
    {
        using (Squad squad = MakeSquad())
        {
            Guard ada = squad.Spawn("ada", Start);
            squad.StartRecording(path);
            Expect(Math.Abs(squad.SecondsToNextTick() - 0.05) < 1e-9, "the first tick at 0.05 s");
            squad.WalkFrom(ada, new BodyPose(Far, Start.Facing));
            squad.Kill(ada);
            squad.RemoveIntruder(Intruder.First);
            squad.RetireIntruder(Intruder.First);
            squad.Update(0.2);
            Expect(squad.GetOrders(ada).IsDown && squad.GetOrders(ada).Pose.Position.X == Far.X, "a body");
            squad.Wake(ada);
            squad.Update(0.2);
            Expect(!squad.GetOrders(ada).IsDown, "a guard who is up");
            squad.SetBudget(1);
            squad.Update(1);
            Expect(squad.Lag() > 0.5, "a backlog");
            squad.StopRecording();
        }
        Expect(new FileInfo(path).Length > 1000, "a recording");
    }
}
