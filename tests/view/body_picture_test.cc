#include "tools/view/body_picture.h"

#include "tests/view/blobs.h"

namespace salvo::view {
namespace {

TEST(BodyPicture, ShowsAPosedPartAtItsPlaceAndSizeFromBothSides) {
  v1::Body body;
  body.add_parts()->mutable_sphere()->set_radius(0.5F);
  body.add_parts()->mutable_sphere()->set_radius(0.25F);
  body.mutable_parts(1)->set_critical(true);
  const BodyPicture picture = draw_body(
      test_engine(), body, {{640, 360}, {}, {0, 0, 0, 0, 0, 0, 1, 0.5F, 1, 0.25F, 0, 0, 0, 1}});
  for (const int panel : {0, 1}) {
    const Camera& camera = picture.cameras.at(panel);
    const Region region{panel * (640 - camera.width), 30, camera.width, camera.height - 90};
    const Blob head = find_blob(picture.canvas, {region.left, 0, region.width, 200}, is_red);
    const Blob trunk = find_blob(picture.canvas, region, is_blue);
    // From +Z, +X is to the right; from +X, +Z is to the left. Perspective costs a few percent.
    EXPECT_NEAR(head.width() / trunk.width(), 0.5, 0.04);
    EXPECT_NEAR((head.x() - trunk.x()) / trunk.width(), panel == 0 ? 0.5 : -0.25, 0.04);
  }
}

}  // namespace
}  // namespace salvo::view
