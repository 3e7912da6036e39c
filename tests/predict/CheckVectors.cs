// Holds SalvoPredict.cs to predict/vectors.txt, and to allocating nothing.
using System;
using System.IO;
using Salvo.Predict;

static class CheckVectors
{
    static string[] words;
    static int next;
    static bool isRight = true;
    static long garbageBytes;

    static Space space;
    static ulong seed;
    static Vec3 wind;
    static Weapon weapon;
    static RecoilState state;

    static ulong Whole() => Convert.ToUInt64(words[next++], 16);
    static float Single() => BitConverter.ToSingle(BitConverter.GetBytes((uint)Whole()), 0);
    static double Time() => BitConverter.ToDouble(BitConverter.GetBytes(Whole()), 0);
    static Offset Offset() => new Offset(Single(), Single());
    static Vec3 Vector() => new Vec3(Single(), Single(), Single());
    static Quat Rotation() => new Quat(Single(), Single(), Single(), Single());

    static T[] List<T>(Func<T> read)
    {
        var items = new T[Whole()];
        for (int i = 0; i < items.Length; ++i) items[i] = read();
        return items;
    }

    static void Expect(params double[] values)
    {
        foreach (double value in values) isRight &= Whole() == BitConverter.ToUInt32(BitConverter.GetBytes((float)value), 0);
    }

    static void Expect(Vec3d v) => Expect(v.X, v.Y, v.Z);

    static void CheckShot()
    {
        var shot = new Shot
        {
            Id = Whole(),
            Shooter = (uint)Whole(),
            Aim = Vector(),
            Time = Time(),
            LookIntervalSeconds = Single(),
            Look = new ArraySegment<Quat>(List(Rotation)),
        };
        ShotResult result = Predictor.Fire(space, weapon, seed, state, shot);
        // Again, since a runtime allocates as it first loads a method.
        long before = GC.GetAllocatedBytesForCurrentThread();
        state = Predictor.Fire(space, weapon, seed, state, shot).State;
        garbageBytes += GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(result.Direction);
        Expect(result.WeaponRotation.X, result.WeaponRotation.Y, result.WeaponRotation.Z, result.WeaponRotation.W);
        Expect(result.RestDirection);
        Expect(state.FromOffset.RightDegrees, state.FromOffset.UpDegrees, state.ToOffset.RightDegrees, state.ToOffset.UpDegrees, state.Bloom);
        isRight &= Whole() == state.Round;
    }

    static void CheckFlight()
    {
        Flight flight = Predictor.Launch(weapon, Vector(), Vector(), Vector(), Single());
        Predictor.Step(space, weapon, wind, ref flight);
        long before = GC.GetAllocatedBytesForCurrentThread();
        while (!flight.HasExpired) Predictor.Step(space, weapon, wind, ref flight);
        garbageBytes += GC.GetAllocatedBytesForCurrentThread() - before;
        isRight &= Time() == flight.AgeSeconds;
        Expect(flight.Position);
        Expect(flight.Velocity);
    }

    static void Read(string kind)
    {
        switch (kind)
        {
            case "weapon":
                space = new Space { ZUp = Whole() != 0, LeftHanded = Whole() != 0 };
                seed = Whole();
                wind = Vector();
                weapon = new Weapon { Range = Single(), Reticle = Offset() };
                state = new RecoilState();
                break;
            case "recoil":
                weapon.Recoil = new Recoil
                {
                    TopDegrees = Single(),
                    BottomDegrees = Single(),
                    LeftDegrees = Single(),
                    RightDegrees = Single(),
                    SideDegrees = Single(),
                    MaxDegrees = Single(),
                    KickSeconds = Single(),
                    RecoveryDelaySeconds = Single(),
                    RecoverySeconds = Single(),
                    BloomPerRound = Single(),
                    MaxBloom = Single(),
                    Pattern = List(Offset),
                };
                break;
            case "inertia":
                weapon.Inertia = new Inertia
                {
                    Window = (int)Whole(),
                    FollowRate = Single(),
                    AimShare = Single(),
                    LeadSeconds = Whole() != 0 ? Single() : (float?)null,
                    Weights = List(Single),
                };
                break;
            case "projectile":
                weapon.Projectile = new Projectile
                {
                    Speed = Single(),
                    Gravity = Single(),
                    Drag = Single(),
                    LinearDrag = Single(),
                    LifetimeSeconds = Single(),
                    StepSeconds = Single(),
                };
                break;
            case "shot":
                CheckShot();
                break;
            case "flight":
                CheckFlight();
                break;
        }
    }

    static int Main(string[] arguments)
    {
        int number = 0, checkedCount = 0;
        foreach (string line in File.ReadLines(arguments[0]))
        {
            ++number;
            if (line.Length == 0 || line[0] == '#') continue;
            words = line.Split(' ');
            next = 1;
            Read(words[0]);
            if (!isRight || next != words.Length)
            {
                Console.Error.WriteLine($"line {number}, a {words[0]}, differs");
                return 1;
            }
            if (words[0] == "shot" || words[0] == "flight") ++checkedCount;
        }
        Console.WriteLine($"{checkedCount} shots and flights have the server's bits, with {garbageBytes} bytes of garbage");
        return checkedCount > 0 && garbageBytes == 0 ? 0 : 1;
    }
}
