#include "actors/host/actor.hpp"

#include <utility>

namespace sixty {

void actor::offload(os::lane& lane, std::function<void()> work,
                    std::function<void(std::optional<error>)> done, os::urgency level) {
  lane.submit(
      [work = std::move(work), done = std::move(done), runner = context_.runner]() mutable {
        // The work's captures are freed first, so that their memory is gone when its credit is returned.
        auto fault = attempt(std::exchange(work, nullptr));
        runner->resume([done = std::move(done), fault = std::move(fault)] { done(fault); });
      },
      level);
}

}  // namespace sixty
