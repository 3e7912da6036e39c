#include "kernels/math/random.h"

#include <gtest/gtest.h>
#ifdef SALVO_HAS_RANDOM123
#include <Random123/philox.h>
#endif

#include <array>
#include <random>

namespace salvo {
namespace {

using FourWords = std::array<uint32_t, 4>;

FourWords words_for(const RngCounter& rng, Purpose purpose, uint32_t attempt) {
  const Words<uint32_t> words = philox(philox_counter(rng, purpose, attempt), rng.seed);
  return {words.a, words.b, words.c, words.d};
}

#ifdef SALVO_HAS_RANDOM123
TEST(Philox, MatchesRandom123WithTheDocumentedLayout) {
  std::mt19937_64 bits(1);
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  for (uint32_t n = 0; n < 10000; ++n) {
    const RngCounter rng{bits(), bits(), low(bits()), low(bits() % 65536)};
    const uint32_t purpose = n % 3;
    const uint32_t attempt = n % 256;
    const r123::Philox4x32::ctr_type theirs =
        r123::Philox4x32()({{low(rng.shot_id), low(rng.shot_id >> 32U), rng.shooter,
                             rng.ray * 65536 + purpose * 256 + attempt}},
                           {{low(rng.seed), low(rng.seed >> 32U)}});
    ASSERT_EQ(words_for(rng, static_cast<Purpose>(purpose), attempt),
              (FourWords{theirs[0], theirs[1], theirs[2], theirs[3]}));
  }
}
#endif

// These are in docs/mechanics/README.md, and were made with Random123.
TEST(Philox, GivesTheDocumentedVectors) {
  EXPECT_EQ(words_for({0, 1, 0, 0}, Purpose::kRecoil, 0),
            (FourWords{0xf8e4cca4, 0x5cb200db, 0xb1a574eb, 0x097eff67}));
  EXPECT_EQ(words_for({42, 7, 3, 5}, Purpose::kTilt, 0),
            (FourWords{0xab0f7a81, 0xa69210de, 0x0e28a51d, 0xcfe54d42}));
  EXPECT_EQ(words_for({0x0123456789abcdef, 0x100000002, 9, 19}, Purpose::kSpread, 2),
            (FourWords{0xae92a863, 0x842ebb08, 0x76f53bad, 0xa5c92e9c}));
}

TEST(Uniform, TakesTheTop24BitsAndStaysBelowOne) {
  EXPECT_EQ(uniform(0xff), 0);
  EXPECT_EQ(uniform(0x80000000), 0.5F);
  EXPECT_EQ(uniform(0xffffffff), 1 - 0x1p-24F);
}

}  // namespace
}  // namespace salvo
