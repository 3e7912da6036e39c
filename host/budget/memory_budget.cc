#include "host/budget/memory_budget.h"

#include <algorithm>
#include <utility>

namespace salvo {
namespace {

/// Ticks up to this size may have the last eighth of the limit on requests, so that no flood of
/// other requests starves a match.
constexpr size_t kUsualTickMemoryBytes = size_t{8} << 20U;

/// A holder that cannot be trimmed is ended only for one that is this many times smaller.
constexpr size_t kEvictionRatio = 4;

size_t excess(size_t bytes, size_t over) { return bytes - std::min(bytes, over); }

[[noreturn]] void refuse_as_busy(size_t limit_bytes, const char* what) {
  throw MemoryRefused("the requests in hand leave no room for this one in the limit of " +
                      std::to_string(limit_bytes) + " bytes of " + what +
                      ": try again, or on another server");
}

[[noreturn]] void refuse_as_large(size_t bytes, size_t limit_bytes, const char* what, size_t most) {
  throw MemoryRefused("the request would take about " + std::to_string(bytes) +
                      " bytes, and the limit of " + std::to_string(limit_bytes) + " bytes of " +
                      what + " lets it have " + std::to_string(most) + ": split it");
}

/// What a holder may have of `bytes`: half, or for requests, which soon give it back, 3/4.
size_t share_of(size_t bytes, bool is_request) { return is_request ? bytes / 4 * 3 : bytes / 2; }

}  // namespace

/// What must wait until the mutex is released.
struct MemoryBudget::Afterwards {
  Afterwards() = default;
  Afterwards(const Afterwards&) = delete;
  Afterwards& operator=(const Afterwards&) = delete;
  ~Afterwards() {
    for (const auto& [evict, cause] : evictions) evict(cause);
  }

  std::vector<std::shared_ptr<void>> trimmed;
  std::vector<std::pair<Reservation::Evict, std::string>> evictions;
};

void MemoryBudget::restrict_to(size_t room_bytes, size_t request_bytes) {
  const std::lock_guard lock(mutex_);
  room_ = room_bytes;
  request_limit_ = request_bytes;
}

MemoryBudget::Usage MemoryBudget::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

size_t MemoryBudget::holder_bytes(const Reservation& own) const {
  return own.use_ == MemoryUse::kCall ? usage_.of(own.use_) : own.bytes_;
}

size_t MemoryBudget::fair_bytes(const Reservation& own) const {
  const size_t held = holder_bytes(own);
  return excess(share_of(excess(room_, used_ - held), own.is_request()), held - own.bytes_);
}

/// A match of a usual size need not give way. Only its ticks may have the last sixteenth.
size_t MemoryBudget::allowed_bytes(const Reservation& own) const {
  if (own.use_ != MemoryUse::kStream && own.use_ != MemoryUse::kTick) return fair_bytes(own);
  const size_t free = excess(room_, used_ + (own.is_request() ? 0 : room_ / 16));
  return std::max(fair_bytes(own), std::min(usual_bytes(), own.bytes_ + free));
}

void MemoryBudget::check_request_limit(const Reservation& own, size_t bytes) const {
  const bool is_usual_tick = own.use_ == MemoryUse::kTick && bytes <= kUsualTickMemoryBytes;
  const size_t ceiling = request_limit_ - (is_usual_tick ? 0 : request_limit_ / 8);
  if (bytes > ceiling) refuse_as_large(bytes, request_limit_, "request memory", ceiling);
  if (usage_.request_bytes() - own.bytes_ + bytes > ceiling)
    refuse_as_busy(request_limit_, "request memory");
}

void MemoryBudget::refuse(const Reservation& own, size_t bytes) const {
  if (!own.is_request()) {
    throw MemoryRefused("the stream would hold about " + std::to_string(bytes) +
                        " bytes, and the limit of " + std::to_string(limit_bytes_) +
                        " bytes of memory leaves it " + std::to_string(allowed_bytes(own)) +
                        ": keep fewer bodies, entities or flights");
  }
  const size_t most = share_of(room_, true);
  if (bytes > most) refuse_as_large(bytes, limit_bytes_, "memory", most);
  refuse_as_busy(limit_bytes_, "memory");
}

/// Takes from those that are larger than `own` would be, the greediest first.
void MemoryBudget::make_room(const Reservation& own, size_t bytes, Afterwards& afterwards) {
  if (bytes <= fair_bytes(own)) return;
  const size_t wanted = holder_bytes(own) - own.bytes_ + bytes;
  const size_t floor = std::max(wanted, usual_bytes());
  std::vector<Reservation*> larger;
  std::ranges::copy_if(reservations_, std::back_inserter(larger), [&](const Reservation* other) {
    return other != &own && other->use_ != MemoryUse::kMeshes && other->bytes_ > floor;
  });
  std::ranges::sort(larger, std::greater(), &Reservation::bytes_);
  afterwards.trimmed.reserve(larger.size());

  for (Reservation* victim : larger) {
    const size_t lack = excess(bytes, fair_bytes(own));
    if (lack == 0 || victim->is_evicted_) return;
    const size_t target = std::max(floor, excess(victim->bytes_, 2 * lack));
    if (victim->trim_) {
      size_t left = target;
      afterwards.trimmed.push_back(victim->trim_(left));
      usage_.trims += left < victim->bytes_ ? 1 : 0;
      resize(*victim, left);
    }
    if (victim->evict_ &&
        victim->bytes_ > std::max({target, kEvictionRatio * wanted, fair_bytes(*victim)})) {
      return evict(*victim,
                   "it held " + std::to_string(victim->bytes_) +
                       " bytes, and others need room in the limit of " +
                       std::to_string(limit_bytes_) + " bytes of memory",
                   afterwards);
    }
  }
}

void MemoryBudget::evict(Reservation& victim, const std::string& cause, Afterwards& afterwards) {
  if (!victim.evict_) return;
  afterwards.evictions.emplace_back(std::exchange(victim.evict_, nullptr), cause);
  victim.is_evicted_ = true;
  ++usage_.evictions;
}

void MemoryBudget::evict_expired() {
  const auto now = std::chrono::steady_clock::now();
  Afterwards afterwards;
  const std::lock_guard lock(mutex_);
  for (Reservation* each : reservations_) {
    if (each->expiry_ < now) evict(*each, "the client stopped reading a large answer", afterwards);
  }
}

void MemoryBudget::resize(Reservation& own, size_t bytes) {
  const size_t change = bytes - std::exchange(own.bytes_, bytes);  // It wraps round to shrink.
  used_ += change;
  usage_.bytes[static_cast<size_t>(own.use_)] += change;
}

Reservation::Reservation(std::shared_ptr<MemoryBudget> budget, MemoryUse use, Evict evict)
    : budget_(std::move(budget)), use_(use), evict_(std::move(evict)) {
  const std::lock_guard lock(budget_->mutex_);
  place_ = budget_->reservations_.insert(budget_->reservations_.end(), this);
}

Reservation::~Reservation() {
  const std::lock_guard lock(budget_->mutex_);
  budget_->resize(*this, 0);
  budget_->reservations_.erase(place_);
}

size_t Reservation::bytes() const {
  const std::lock_guard lock(budget_->mutex_);
  return bytes_;
}

void Reservation::grow(size_t least, size_t more) {
  MemoryBudget::Afterwards afterwards;
  const std::lock_guard lock(budget_->mutex_);
  const size_t bytes = std::max(least, bytes_ + more);
  if (bytes == bytes_) return;
  if (is_request()) budget_->check_request_limit(*this, bytes);
  budget_->make_room(*this, bytes, afterwards);
  if (bytes > budget_->allowed_bytes(*this)) budget_->refuse(*this, bytes);
  budget_->resize(*this, bytes);
}

void Reservation::join_queue(size_t bytes) {
  if (use_ != MemoryUse::kTick || bytes > kUsualTickMemoryBytes / 4) {
    const std::lock_guard lock(budget_->mutex_);
    const MemoryBudget::Usage& usage = budget_->usage_;
    if (usage.request_bytes() > budget_->request_limit_ / 2)
      refuse_as_busy(budget_->request_limit_, "request memory");
    if (use_ == MemoryUse::kCall && usage.of(use_) > budget_->fair_bytes(*this))
      refuse_as_busy(budget_->limit_bytes_, "memory");
  }
  grow_to(bytes);
}

size_t Reservation::allowed_of(size_t bytes) {
  MemoryBudget::Afterwards afterwards;
  const std::lock_guard lock(budget_->mutex_);
  // The mesh store asks under a lock of its own, and has idle meshes to drop.
  if (use_ == MemoryUse::kMeshes) return std::min(bytes, budget_->allowed_bytes(*this));
  budget_->make_room(*this, bytes, afterwards);
  const size_t allowed = budget_->allowed_bytes(*this);
  budget_->usage_.trims += allowed < bytes ? 1 : 0;
  return std::min(bytes, allowed);
}

void Reservation::settle(size_t bytes) {
  const std::lock_guard lock(budget_->mutex_);
  budget_->resize(*this, bytes);
  expiry_ = std::chrono::steady_clock::time_point::max();
}

void Reservation::offer_trim(Trim trim) {
  const std::lock_guard lock(budget_->mutex_);
  trim_ = std::move(trim);
}

void Reservation::expire_at(std::chrono::steady_clock::time_point time) {
  const std::lock_guard lock(budget_->mutex_);
  expiry_ = time;
}

}  // namespace salvo
