// Holds salvo/predict.h to predict/vectors.txt. It needs only the standard library, so that any
// platform can run it.
#ifdef _WIN32
#include <windows.h>  // Games include it first, with its macros.
#endif

#include <salvo/predict.h>

#include <bit>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

namespace predict = salvo::predict;

/// One line's numbers, each of which is its bits in hexadecimal.
class Numbers {
 public:
  explicit Numbers(std::istream& line) : line_(line) {}

  uint64_t whole() {
    uint64_t bits = 0;
    is_right_ = (line_ >> std::hex >> bits) && is_right_;
    return bits;
  }
  uint32_t count() { return static_cast<uint32_t>(whole()); }
  float single() { return std::bit_cast<float>(count()); }
  double time() { return std::bit_cast<double>(whole()); }
  predict::Offset offset() { return {single(), single()}; }
  predict::Vec3 vector() { return {single(), single(), single()}; }
  predict::Quat rotation() { return {single(), single(), single(), single()}; }

  template <class... Floats>
  void expect(Floats... values) {
    ((is_right_ = count() == std::bit_cast<uint32_t>(static_cast<float>(values)) && is_right_),
     ...);
  }
  template <class Vector>
  void expect_vector(Vector v) {
    expect(v.x, v.y, v.z);
  }
  void expect_whole(uint64_t value) { is_right_ = whole() == value && is_right_; }

  [[nodiscard]] bool is_right() { return is_right_ && (line_ >> std::ws).eof(); }

 private:
  std::istream& line_;
  bool is_right_ = true;
};

class Range {
 public:
  void weapon(Numbers& in) {
    space_ = {in.whole() != 0, in.whole() != 0};
    seed_ = in.whole();
    wind_ = in.vector();
    weapon_ = {in.single(), in.offset()};
    state_ = {};
  }

  void recoil(Numbers& in) {
    weapon_.recoil = {in.single(), in.single(), in.single(), in.single(), in.single(), {},
                      in.single(), in.single(), in.single(), in.single(), in.single(), in.single()};
    pattern_.resize(in.count());
    for (predict::Offset& kick : pattern_) kick = in.offset();
    weapon_.recoil->pattern = pattern_;
  }

  void inertia(Numbers& in) {
    weapon_.inertia = {in.count(), {}, in.single(), in.single()};
    if (in.whole() != 0) weapon_.inertia->lead_seconds = in.single();
    weights_.resize(in.count());
    for (float& weight : weights_) weight = in.single();
    weapon_.inertia->weights = weights_;
  }

  void projectile(Numbers& in) {
    weapon_.projectile = {in.single(), in.single(), in.single(),
                          in.single(), in.single(), in.single()};
  }

  void shot(Numbers& in) {
    predict::Shot shot{in.whole(), in.count(), in.vector(), in.time(), {}, in.single()};
    std::vector<predict::Quat> look(in.count());
    for (predict::Quat& frame : look) frame = in.rotation();
    shot.look = look;
    const predict::ShotResult result = predict::fire(space_, weapon_, seed_, state_, shot);
    state_ = result.state;
    in.expect_vector(result.direction);
    in.expect_vector(result.weapon_rotation);
    in.expect(result.weapon_rotation.w);
    in.expect_vector(result.rest_direction);
    in.expect(state_.from_offset.right_degrees, state_.from_offset.up_degrees,
              state_.to_offset.right_degrees, state_.to_offset.up_degrees, state_.bloom);
    in.expect_whole(state_.round);
  }

  void flight(Numbers& in) {
    const predict::Vec3 origin = in.vector();
    const predict::Vec3 direction = in.vector();
    const predict::Vec3 velocity = in.vector();
    predict::Flight flight = predict::launch(weapon_, origin, direction, velocity, in.single());
    while (!flight.has_expired) predict::step(space_, weapon_, wind_, flight);
    in.expect_whole(std::bit_cast<uint64_t>(flight.age_seconds));
    in.expect_vector(flight.position);
    in.expect_vector(flight.velocity);
  }

 private:
  predict::Space space_;
  uint64_t seed_ = 0;
  predict::Vec3 wind_{};
  predict::Weapon weapon_;
  predict::RecoilState state_;
  std::vector<predict::Offset> pattern_;
  std::vector<float> weights_;
};

}  // namespace

int main(int count, char** arguments) {
  std::ifstream file(count > 1 ? arguments[1] : "");
  Range range;
  int number = 0;
  int checked = 0;
  for (std::string text; std::getline(file, text);) {
    ++number;
    std::istringstream line(text);
    std::string kind;
    if (!(line >> kind) || kind[0] == '#') continue;
    Numbers in(line);
    if (kind == "weapon") range.weapon(in);
    if (kind == "recoil") range.recoil(in);
    if (kind == "inertia") range.inertia(in);
    if (kind == "projectile") range.projectile(in);
    if (kind == "shot") range.shot(in);
    if (kind == "flight") range.flight(in);
    if (!in.is_right()) {
      std::cerr << "line " << number << ", a " << kind << ", differs\n";
      return 1;
    }
    checked += kind == "shot" || kind == "flight" ? 1 : 0;
  }
  std::cout << checked << " shots and flights have the server's bits\n";
  return checked > 0 ? 0 : 1;
}
