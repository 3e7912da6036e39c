import { Tree, Value } from "./tree";

/** What a step or an entry has when it is added: something valid, whose effect can be seen. */
export function starterFor(type: string, metre: number, last: Value | undefined): Value {
  if (type === "FalloffPoint") {
    const { distance = 0, scale = 0 } = (last ?? { scale: 1 }) as Tree;
    return { distance: Number(distance) + 10 * metre, ...(scale ? { scale } : {}) };
  }
  const starters: Record<string, Value> = {
    Spread: { cone: { half_angle_degrees: 1 } },
    BallSpread: { amount: 50 },
    ConeSpread: { half_angle_degrees: 1 },
    PatternSpread: { offsets: [{}] },
    Recoil: {
      top_degrees: 1,
      bottom_degrees: 0.5,
      side_degrees: 0.75,
      recovery_delay_seconds: 0.15,
      recovery_seconds: 0.3,
    },
    Inertia: { follow_rate: 30, aim_share: 0.5 },
    Assist: { hit_degrees: 1, effective_range: 30 * metre },
    Tilt: { max_degrees: 4, base_defense: 20 },
    Pierce: { count: 1 },
    Projectile: { speed: 100 * metre, gravity: 10 * metre, lifetime_seconds: 5 },
    Bounce: { restitution: 0.3, friction: 0.5 },
    Blast: { radius: 5 * metre, damage: 100 },
    Attachment: { name: "attachment" },
    Modifier: { field: "damage" },
    float: 1,
  };
  return starters[type] ?? {};
}
