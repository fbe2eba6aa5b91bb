#pragma once

#include <random>

#include "messages/types/value.hpp"

// What the models of the operators share.
namespace sixty::exec {

struct dice {
  std::mt19937_64 engine;
  std::size_t below(std::size_t limit) { return engine() % limit; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
};

inline int compare(const value& left, const value& right) {
  if (left.null || right.null) return static_cast<int>(right.null) - static_cast<int>(left.null);
  if (left.exact != right.exact) return left.exact < right.exact ? -1 : 1;
  if (left.real != right.real) return left.real < right.real ? -1 : 1;
  return left.bytes.compare(right.bytes);
}

}  // namespace sixty::exec
