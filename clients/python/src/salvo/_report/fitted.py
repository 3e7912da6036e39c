"""A weapon's numbers with its attachments applied, as Salvo applies them."""

import re

from salvo import Client, v1


def fitted(client: Client, weapon: v1.Weapon, numbers: dict[str, float]) -> list[float]:
    """`numbers` has each field's own value by its path. The weapon must be valid.

    Each number and its modifiers are given to a stand-in as its penetration, which a ray reports.
    """
    request = v1.FireRequest(detail=v1.DETAIL_RAYS)
    for path, value in numbers.items():
        stand_in = request.setup.weapons[path]
        stand_in.range, stand_in.penetration = 1, value
        stand_in.attachments.add().modifiers.extend(
            modifier
            for attachment in weapon.attachments
            for modifier in attachment.modifiers
            if modifier.field in (path, re.sub(r"\[\d+\]", "[*]", path))
        )
        for modifier in stand_in.attachments[0].modifiers:
            modifier.field = "penetration"
        request.shots.add(id=1, weapon=path, aim=v1.Vec3(x=1))
    return [result.ray_penetration_left[0] for result in client.fire(request).results]
