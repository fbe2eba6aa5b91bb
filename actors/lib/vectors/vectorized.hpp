#pragma once

namespace sixty::vectors {

#ifdef __x86_64__
/// Highway answers, so a test can turn it off with `hwy::DisableTargets`.
bool has_avx2();

template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] decltype(auto) with_avx2(Loop loop) {
  return loop();
}
#endif

/// Compiles a plain loop for AVX2 as well, and runs the best form that this processor has. The loop should
/// capture by value, or the compiler will fear that its stores change its own pointers.
template <class Loop>
decltype(auto) vectorized(Loop loop) {
#ifdef __x86_64__
  if (has_avx2()) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace sixty::vectors
