// What a game client can know before the server answers: recoil, inertia and a projectile's free
// flight, with the server's bits. Copy this file into a Unity or Godot project. No call allocates.
//
// Fields mean what those of the API's messages do, after any attachments, and must be in their
// ranges. The formulas are those of kernels/, and predict/vectors.txt holds them to the server.
using System;

namespace Salvo.Predict
{
    public struct Space
    {
        public bool ZUp, LeftHanded;
    }

    public struct Vec3
    {
        public float X, Y, Z;

        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    public struct Vec3d
    {
        public double X, Y, Z;

        public Vec3d(double x, double y, double z) { X = x; Y = y; Z = z; }

        public static implicit operator Vec3d(Vec3 v) => new Vec3d(v.X, v.Y, v.Z);
        public static Vec3d operator +(Vec3d a, Vec3d b) => new Vec3d(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3d operator -(Vec3d a, Vec3d b) => new Vec3d(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3d operator *(Vec3d v, double s) => new Vec3d(v.X * s, v.Y * s, v.Z * s);

        internal double Length => Math.Sqrt(X * X + Y * Y + Z * Z);
        internal double MaxAbs => Math.Max(Math.Max(Math.Abs(X), Math.Abs(Y)), Math.Abs(Z));
    }

    public struct Quat
    {
        public float X, Y, Z, W;

        public Quat(float x, float y, float z, float w) { X = x; Y = y; Z = z; W = w; }
    }

    public struct Offset
    {
        public float RightDegrees, UpDegrees;

        public Offset(float rightDegrees, float upDegrees) { RightDegrees = rightDegrees; UpDegrees = upDegrees; }
    }

    public sealed class Recoil
    {
        public float TopDegrees, BottomDegrees, LeftDegrees, RightDegrees, SideDegrees;
        public Offset[] Pattern = Array.Empty<Offset>();
        public float MaxDegrees = 36000;
        public float KickSeconds, RecoveryDelaySeconds, RecoverySeconds;
        public float BloomPerRound;
        public float MaxBloom = 100;
    }

    public sealed class Inertia
    {
        /// No more than the weights count, if there are any.
        public int Window = 5;
        public float[] Weights = Array.Empty<float>();
        public float FollowRate, AimShare;
        public float? LeadSeconds;
    }

    public sealed class Projectile
    {
        public float Speed, Gravity, Drag, LinearDrag, LifetimeSeconds;
        public float StepSeconds = 1f / 256;
    }

    public sealed class Weapon
    {
        public float Range = 1e9f;
        public Offset Reticle;
        /// Each is null if the weapon has none.
        public Recoil Recoil;
        public Inertia Inertia;
        public Projectile Projectile;
    }

    /// A new one is at rest. To follow the server, copy a result's `state` into it.
    public struct RecoilState
    {
        public Offset FromOffset, ToOffset;
        public double Time;
        public uint Round;
        public Vec3 StartAim;
        public float Bloom;
    }

    public struct Shot
    {
        public ulong Id;
        public uint Shooter;
        public Vec3 Aim;
        public double Time;
        /// Only the last 256 count.
        public ArraySegment<Quat> Look;
        public float LookIntervalSeconds;
    }

    public struct ShotResult
    {
        /// Before aim assist, tilt and spread, which only the server can work out.
        public Vec3 Direction;
        public Quat WeaponRotation;
        public RecoilState State;
        /// Zero without recoil.
        public Vec3 RestDirection;
    }

    public struct Flight
    {
        public Vec3d Position, Velocity;
        public double AgeSeconds, Travelled;
        /// Set it after the launch for `fuse_seconds`.
        public float LifetimeSeconds;
        public bool HasExpired;
    }

    public static class Predictor
    {
        /// How far the camera is kicked at a time.
        public static Offset RecoilOffset(Recoil recoil, RecoilState state, double time) =>
            Kicks.At(recoil, state, time).Offset;

        /// Spread is scaled by 1 more than this at a time: the size of a crosshair.
        public static float Bloom(Recoil recoil, RecoilState state, double time) => Kicks.At(recoil, state, time).Bloom;

        /// Where the camera points: the player's input, turned by the recoil at a time.
        public static Vec3 CameraDirection(Space space, Recoil recoil, RecoilState state, Vec3 aim, double time) =>
            Kicks.TurnAim(space, V.Unit(aim), new Offset(), RecoilOffset(recoil, state, time));

        /// Where the weapon points, after the eye's last rotations.
        public static Quat WeaponRotation(Inertia inertia, ArraySegment<Quat> look, float intervalSeconds)
        {
            const int mostFrames = 256;
            if (look.Count == 0) return Q.None;
            int first = look.Offset + Math.Max(look.Count - mostFrames, 0);
            F follow = F.Min((F)inertia.FollowRate * intervalSeconds, 1);
            Q weapon = Q.Unit(look.Array[first]);
            for (int frame = first + 1; frame < look.Offset + look.Count; ++frame)
            {
                Q lead = Lead(inertia, EyeVelocity(inertia, look.Array, first, frame), intervalSeconds, follow);
                weapon = Q.Unit(Q.Slerp(weapon, Q.Unit(look.Array[frame]) * lead, follow));
            }
            return weapon;
        }

        /// Fires one round. `recoilSeed` is the setup's, and `state` is what the last round left.
        public static ShotResult Fire(Space space, Weapon weapon, ulong recoilSeed, RecoilState state, Shot shot)
        {
            V aim = V.Unit(shot.Aim).Tidy, direction = aim;
            var result = new ShotResult();
            if (weapon.Inertia != null && shot.Look.Count > 0)
            {
                result.WeaponRotation = WeaponRotation(weapon.Inertia, shot.Look, shot.LookIntervalSeconds);
                Q held = result.WeaponRotation, eye = Q.Unit(shot.Look.Array[shot.Look.Offset + shot.Look.Count - 1]);
                if (weapon.Inertia.AimShare != 0 && !held.IsSameAs(eye))
                    direction = V.Unit((held * eye.Inverse).Partial(weapon.Inertia.AimShare).Rotate(aim));
            }
            var now = new Kicks.Now();
            if (weapon.Recoil != null)
            {
                now = Kicks.At(weapon.Recoil, state, shot.Time);
                result.State = Kicks.Kicked(weapon.Recoil, state, now, shot.Time, aim, Draw.ForRecoil(recoilSeed, shot));
                result.RestDirection = Kicks.RestDirection(space, aim, result.State).Tidy;
            }
            result.Direction = Kicks.TurnAim(space, direction, weapon.Reticle, now.Offset).Tidy;
            return result;
        }

        /// `direction` is a result's, or one of its `ray_directions`.
        public static Flight Launch(Weapon weapon, Vec3 origin, Vec3 direction, Vec3 velocity = new Vec3(), float speedScale = 1) =>
            new Flight
            {
                Position = origin,
                Velocity = (Vec3d)direction * ((double)weapon.Projectile.Speed * speedScale) + velocity,
                LifetimeSeconds = weapon.Projectile.LifetimeSeconds,
            };

        /// Flies one step, as the server does where nothing is in the way.
        public static void Step(Space space, Weapon weapon, Vec3 wind, ref Flight flight)
        {
            const double maxCoordinate = 1e8;
            if (flight.HasExpired) return;
            double step = weapon.Projectile.StepSeconds;
            double end = Math.Min((Math.Floor(flight.AgeSeconds / step + 1e-6) + 1) * step, flight.LifetimeSeconds);
            Vec3d velocity = flight.Velocity;
            Vec3d move = FreeMove(space, weapon.Projectile, wind, end - flight.AgeSeconds, ref velocity);
            double distance = move.Length, rangeLeft = Math.Max(weapon.Range - flight.Travelled, 0);
            double share = distance > rangeLeft ? rangeLeft / distance : 1;
            if ((flight.Position + move).MaxAbs > maxCoordinate && (flight.Position + move * share).MaxAbs > maxCoordinate)
                share = 0;
            flight.Position += move * share;
            flight.Velocity = share < 1 ? flight.Velocity + (velocity - flight.Velocity) * share : velocity;
            flight.AgeSeconds = share < 1 ? flight.AgeSeconds + (end - flight.AgeSeconds) * share : end;
            flight.Travelled += distance * share;
            flight.HasExpired = share < 1 || flight.AgeSeconds >= flight.LifetimeSeconds;
        }

        static Vec3d FreeMove(Space space, Projectile projectile, Vec3d wind, double seconds, ref Vec3d velocity)
        {
            double half = 0.5 * seconds, drag = projectile.Drag, linearDrag = projectile.LinearDrag;
            Vec3d fall = (Vec3d)(Vec3)Frame.Up(space) * -projectile.Gravity * seconds, start = velocity;
            if (drag == 0 && linearDrag == 0)
            {
                velocity = start + fall;
                return start * seconds + fall * half;
            }
            Vec3d airspeed = start - wind;
            double undamped = (airspeed + fall * 0.5).Length, linear = 1 + linearDrag * half;
            double middleSpeed = 2 * undamped / (linear + Math.Sqrt(linear * linear + 4 * drag * half * undamped));
            double x = (linearDrag + drag * middleSpeed) * seconds;
            double decay = 1 / (1 + x + 0.5 * x * x), meanDecay = (1 + 0.5 * x) * decay;
            velocity = wind + airspeed * decay + fall * meanDecay;
            return (wind + airspeed * meanDecay + fall * (0.5 * (1 + x) * decay)) * seconds;
        }

        static Q EyeVelocity(Inertia inertia, Quat[] look, int first, int frame)
        {
            int steps = Math.Min(frame - first, inertia.Window);
            if (inertia.Weights.Length > 0) steps = Math.Min(steps, inertia.Weights.Length);
            F total = 0;
            for (int step = 0; step < steps; ++step) total += Weight(inertia.Weights, step, steps);
            Q velocity = Q.None;
            for (int step = 0; step < steps && total.Value > 0; ++step)
            {
                int from = frame - steps + step;
                Q turn = Q.Unit(look[from]).Inverse * Q.Unit(look[from + 1]);
                velocity *= turn.Partial(Weight(inertia.Weights, step, steps) / total);
            }
            return velocity;
        }

        static F Weight(float[] weights, int step, int steps) =>
            weights.Length == 0 ? step + 1 : weights[weights.Length - steps + step];

        static Q Lead(Inertia inertia, Q step, float intervalSeconds, F follow)
        {
            const double maxLeadDegrees = 120;
            double degrees = step.Degrees.Value, share = follow.Value;
            if (!inertia.LeadSeconds.HasValue || degrees == 0 || share == 0) return step;
            double steps = (double)inertia.LeadSeconds.Value / intervalSeconds + (1 - share) / share;
            double most = maxLeadDegrees / degrees;
            return step.Partial((float)(steps > most ? most : steps < -most ? -most : steps));
        }
    }

    static class Kicks
    {
        public struct Now
        {
            public Offset Offset;
            public float Bloom;
            public bool InBurst, IsKicking;
        }

        public static Now At(Recoil recoil, RecoilState state, double time)
        {
            double elapsed = time > state.Time ? time - state.Time : 0;
            double toRest = (double)recoil.KickSeconds + recoil.RecoveryDelaySeconds + recoil.RecoverySeconds - elapsed;
            if (state.Round == 0 || toRest <= 0) return new Now();
            O from = state.FromOffset, to = state.ToOffset;
            if (elapsed < recoil.KickSeconds)
            {
                O rising = from + new O(to.Right - from.Right, to.Up - from.Up) * (float)(elapsed / recoil.KickSeconds);
                return new Now { Offset = rising, Bloom = state.Bloom, InBurst = true, IsKicking = true };
            }
            F left = toRest < recoil.RecoverySeconds ? (float)(toRest / recoil.RecoverySeconds) : 1;
            return new Now { Offset = to * left, Bloom = (left * state.Bloom).Value, InBurst = true };
        }

        public static RecoilState Kicked(Recoil recoil, RecoilState before, Now now, double time, V aim, Draw draw)
        {
            uint round = now.InBurst ? before.Round : 0;
            O kick = Sample(recoil, draw);
            if (recoil.Pattern.Length > 0) kick += recoil.Pattern[Math.Min(round, recoil.Pattern.Length - 1)];
            O to = (O)(now.IsKicking ? before.ToOffset : now.Offset) + kick;
            if (to.Degrees > recoil.MaxDegrees) to *= recoil.MaxDegrees / to.Degrees;
            return new RecoilState
            {
                Time = time,
                FromOffset = ((O)now.Offset).Tidy,
                ToOffset = to.Tidy,
                StartAim = now.InBurst && ((V)before.StartAim).MaxAbs > 0 ? before.StartAim : (Vec3)aim,
                Bloom = F.Min((F)now.Bloom + recoil.BloomPerRound, recoil.MaxBloom).Value,
                Round = round == uint.MaxValue ? round : round + 1,
            };
        }

        /// The recoil stops at the vertical, as a camera does.
        public static V TurnAim(Space space, V aim, O reticle, O recoil)
        {
            O offset = reticle + recoil;
            if (recoil.Up.IsZero) return Frame.Turn(space, aim, offset);
            V up = Frame.Up(space), ahead = Frame.HandedCross(space, up, new Frame(space, aim).Right);
            F pitch = Trig.Atan2Degrees(V.Dot(aim, up), V.Dot(aim, ahead));
            if ((pitch + reticle.Up).Abs > 90) return Frame.Turn(space, aim, reticle);
            offset = new O(offset.Right, F.Clamp(offset.Up, -90 - pitch, 90 - pitch));
            V turned = Frame.Turn(space, aim, offset);
            F behind = V.Dot(turned, ahead);
            return behind < 0 && offset.Right.Abs < 90 ? V.UnitOr(turned - ahead * behind, up) : turned;
        }

        public static V RestDirection(Space space, V aim, RecoilState state)
        {
            O back = Frame.OffsetBetween(space, aim, state.StartAim), limit = state.ToOffset;
            return Frame.Turn(space, aim, new O(Within(back.Right, limit.Right), Within(back.Up, limit.Up)));
        }

        static F Within(F degrees, F limit) => F.Clamp(degrees, F.Min(limit, 0), F.Max(limit, 0));

        /// Uniform over the diamond.
        static O Sample(Recoil recoil, Draw draw)
        {
            F left = recoil.LeftDegrees, right = recoil.RightDegrees, bottom = recoil.BottomDegrees;
            F corner = draw.A * (right - left) < right ? right : left;
            bool fold = draw.B + draw.C > 1;
            F towardTop = fold ? 1 - draw.B : draw.B, towardCorner = fold ? 1 - draw.C : draw.C;
            return new O(corner * towardCorner,
                bottom + (recoil.TopDegrees - bottom) * towardTop + (recoil.SideDegrees - bottom) * towardCorner);
        }
    }

    /// Uniform in [0, 1), from Philox4x32-10.
    struct Draw
    {
        public F A, B, C;

        public static Draw ForRecoil(ulong seed, Shot shot)
        {
            unchecked
            {
                uint a = (uint)shot.Id, b = (uint)(shot.Id >> 32), c = shot.Shooter, d = 0;
                uint keyLow = (uint)seed, keyHigh = (uint)(seed >> 32);
                for (int round = 0; round < 10; ++round)
                {
                    ulong first = (ulong)a * 0xD2511F53, second = (ulong)c * 0xCD9E8D57;
                    a = (uint)(second >> 32) ^ b ^ keyLow;
                    b = (uint)second;
                    c = (uint)(first >> 32) ^ d ^ keyHigh;
                    d = (uint)first;
                    keyLow += 0x9E3779B9;
                    keyHigh += 0xBB67AE85;
                }
                return new Draw { A = Uniform(a), B = Uniform(b), C = Uniform(c) };
            }
        }

        static F Uniform(uint word) => (F)(float)(word >> 8) / (1 << 24);
    }

    /// Right and up as the shooter sees them, in any engine's axes.
    struct Frame
    {
        public readonly V Right, Above;

        public Frame(Space space, V forward)
        {
            Right = V.UnitOr(HandedCross(space, forward, Up(space)), new V(1, 0, 0));
            Above = HandedCross(space, Right, forward);
        }

        public static V Up(Space space) => space.ZUp ? new V(0, 0, 1) : new V(0, 1, 0);
        public static V HandedCross(Space space, V a, V b) => space.LeftHanded ? V.Cross(b, a) : V.Cross(a, b);

        public static V Turn(Space space, V direction, O offset)
        {
            F degrees = offset.Degrees;
            if (degrees.IsZero) return direction;
            var frame = new Frame(space, direction);
            Trig.SinCosDegrees(degrees, out F sin, out F cos);
            V toward = frame.Right * (offset.Right / degrees) + frame.Above * (offset.Up / degrees);
            return V.Unit(direction * cos + toward * sin);
        }

        public static O OffsetBetween(Space space, V from, V to)
        {
            var frame = new Frame(space, from);
            var sideways = new V(V.Dot(to - from, frame.Right), V.Dot(to - from, frame.Above), 0);
            V side = V.Unit(sideways);
            return new O(side.X, side.Y) * Trig.Atan2Degrees(sideways.Length, V.Dot(to, from));
        }
    }

    /// The server's own series, because each platform's library rounds differently.
    static class Trig
    {
        static F Over(float divisor) => (F)1 / divisor;

        public static void SinCosDegrees(F degrees, out F sin, out F cos)
        {
            const float roundsToWhole = 12582912;
            F quarters = (degrees / 90 + roundsToWhole) - roundsToWhole;
            F x = (degrees - 90 * quarters) * 0.017453292519943295f, xx = x * x;
            F s = x + x * xx * (Over(-6) + xx * (Over(120) + xx * (Over(-5040) + xx * Over(362880))));
            F tail = Over(24) + xx * (Over(-720) + xx * (Over(40320) - xx * Over(3628800)));
            F c = 1 + xx * (-0.5f + xx * tail);
            int quadrant = (int)quarters.Value;
            sin = (quadrant & 1) != 0 ? c : s;
            cos = (quadrant & 1) != 0 ? -s : c;
            if ((quadrant & 2) == 0) return;
            sin = -sin;
            cos = -cos;
        }

        public static F Atan2Degrees(F y, F x)
        {
            F larger = F.Max(x.Abs, y.Abs);
            if (larger.IsZero) return 0;
            F slope = F.Min(x.Abs, y.Abs) / larger;
            bool fromDiagonal = slope > 0.41421356f;
            F t = fromDiagonal ? (slope - 1) / (slope + 1) : slope, tt = t * t;
            F high = Over(-11) + tt * (Over(13) + tt * (Over(-15) + tt * Over(17)));
            F tail = Over(-3) + tt * (Over(5) + tt * (Over(-7) + tt * (Over(9) + tt * high)));
            F degrees = (t + t * tt * tail) * 57.29577951308232f;
            if (fromDiagonal) degrees += 45;
            if (y.Abs > x.Abs) degrees = 90 - degrees;
            if (x < 0) degrees = 180 - degrees;
            return y < 0 ? -degrees : degrees;
        }
    }

    /// A float that rounds after each operation. C# lets a runtime keep more digits unless there is
    /// a cast, and Unity's Mono does.
    struct F
    {
        public readonly float Value;

        F(float value) { Value = value; }

        public static implicit operator F(float value) => new F((float)value);
        public static F operator +(F a, F b) => (float)(a.Value + b.Value);
        public static F operator -(F a, F b) => (float)(a.Value - b.Value);
        public static F operator *(F a, F b) => (float)(a.Value * b.Value);
        public static F operator /(F a, F b) => (float)(a.Value / b.Value);
        public static F operator -(F a) => -a.Value;
        public static bool operator <(F a, F b) => a.Value < b.Value;
        public static bool operator >(F a, F b) => a.Value > b.Value;

        public bool IsZero => Value == 0;
        public F Abs => Math.Abs(Value);
        public F Root => (float)Math.Sqrt(Value);
        /// Without a negative zero.
        public F Tidy => IsZero ? 0 : this;

        public static F Min(F a, F b) => a < b ? a : b;
        public static F Max(F a, F b) => a > b ? a : b;
        public static F Clamp(F x, F low, F high) => Min(Max(x, low), high);
        public static F PowerOfTwo(int power) => (float)BitConverter.Int64BitsToDouble((long)(1023 + power) << 52);
    }

    /// An Offset of such floats.
    struct O
    {
        public readonly F Right, Up;

        public O(F right, F up) { Right = right; Up = up; }

        public static implicit operator O(Offset o) => new O(o.RightDegrees, o.UpDegrees);
        public static implicit operator Offset(O o) => new Offset(o.Right.Value, o.Up.Value);
        public static O operator +(O a, O b) => new O(a.Right + b.Right, a.Up + b.Up);
        public static O operator *(O o, F s) => new O(o.Right * s, o.Up * s);

        public F Degrees => new V(Right, Up, 0).Length;
        public O Tidy => new O(Right.Tidy, Up.Tidy);
    }

    /// A Vec3 of such floats.
    struct V
    {
        public readonly F X, Y, Z;

        public V(F x, F y, F z) { X = x; Y = y; Z = z; }

        public static implicit operator V(Vec3 v) => new V(v.X, v.Y, v.Z);
        public static implicit operator Vec3(V v) => new Vec3(v.X.Value, v.Y.Value, v.Z.Value);
        public static V operator +(V a, V b) => new V(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static V operator -(V a, V b) => new V(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static V operator -(V v) => new V(-v.X, -v.Y, -v.Z);
        public static V operator *(V v, F s) => new V(v.X * s, v.Y * s, v.Z * s);
        public static V operator /(V v, F s) => new V(v.X / s, v.Y / s, v.Z / s);

        public F Length => Dot(this, this).Root;
        public F MaxAbs => F.Max(F.Max(X.Abs, Y.Abs), Z.Abs);
        public V Tidy => new V(X.Tidy, Y.Tidy, Z.Tidy);

        public static F Dot(V a, V b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;
        public static V Cross(V a, V b) => new V(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);
        public static V Unit(V v) => UnitOr(v, new V());

        public static V UnitOr(V v, V fallback)
        {
            F largest = v.MaxAbs;
            if (largest.IsZero) return fallback;
            // A power of two brings the squares into range without rounding anything.
            if (largest < F.PowerOfTwo(-40)) v *= F.PowerOfTwo(100);
            if (largest > F.PowerOfTwo(40)) v *= F.PowerOfTwo(-80);
            return v / v.Length;
        }
    }

    /// A Quat of such floats.
    struct Q
    {
        readonly V v;
        readonly F w;

        Q(V v, F w) { this.v = v; this.w = w; }

        public static Q None => new Q(new V(), 1);
        public static implicit operator Q(Quat q) => new Q(new V(q.X, q.Y, q.Z), q.W);
        public static implicit operator Quat(Q q) => new Quat(q.v.X.Value, q.v.Y.Value, q.v.Z.Value, q.w.Value);

        /// `b`, and then `a`.
        public static Q operator *(Q a, Q b) => new Q(b.v * a.w + a.v * b.w + V.Cross(a.v, b.v), a.w * b.w - V.Dot(a.v, b.v));

        public Q Inverse => new Q(-v, w);
        public F Degrees => 2 * Trig.Atan2Degrees(v.Length, w.Abs);
        F Squared => (v.X * v.X + v.Y * v.Y) + (v.Z * v.Z + w * w);

        public bool IsSameAs(Q other) =>
            v.X.Value == other.v.X.Value && v.Y.Value == other.v.Y.Value && v.Z.Value == other.v.Z.Value && w.Value == other.w.Value;

        public V Rotate(V point)
        {
            V twice = V.Cross(v, point) * 2;
            return point + twice * w + V.Cross(v, twice);
        }

        public Q Partial(F fraction)
        {
            V axis = w < 0 ? -v : v;
            if (axis.Length.IsZero) return None;
            Trig.SinCosDegrees(0.5f * (Degrees * fraction), out F sin, out F cos);
            return new Q(axis / axis.Length * sin, cos);
        }

        public static Q Slerp(Q from, Q to, F fraction) =>
            fraction.IsZero || from.IsSameAs(to) ? from : from * (from.Inverse * to).Partial(fraction);

        public static Q Unit(Q q)
        {
            if (!(q.Squared > F.PowerOfTwo(-60) && q.Squared < F.PowerOfTwo(60)))
            {
                F largest = F.Max(q.v.MaxAbs, q.w.Abs);
                if (largest.IsZero) return None;
                q = new Q(q.v / largest, q.w / largest);
            }
            F leading = !q.w.IsZero ? q.w : !q.v.X.IsZero ? q.v.X : !q.v.Y.IsZero ? q.v.Y : q.v.Z;
            F scale = (leading < 0 ? -1 : 1) / q.Squared.Root;
            return new Q((q.v * scale).Tidy, (q.w * scale).Tidy);
        }
    }
}
