#include "actors/lib/vectors/vectorized.hpp"

#include <hwy/targets.h>

namespace sixty::vectors {

#ifdef __x86_64__
bool has_avx2() {
  // Asking the processor takes microseconds in a virtual machine, so this reads Highway's remembered choice.
  hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  if (!chosen.IsInitialized()) chosen.Update(hwy::SupportedTargets());
  return chosen.GetIndex() <= hwy::Num0BitsBelowLS1Bit_Nonzero64(HWY_CHOSEN_TARGET_SHIFT(HWY_AVX2));
}
#endif

}  // namespace sixty::vectors
