#pragma once

#include <string_view>

// What the mathematical functions of single values share with their kernels.
namespace sixty::functions {

using float_function = double (*)(double);

/// For a function of one float, such as SIN, and otherwise null. It gives NaN outside its domain.
float_function find_float_function(std::string_view name);

double logarithm(double number, double base);
double angle_of(double y, double x);
double float_power(double base, double exponent);
/// With `cuts`, towards zero.
double round_float(double number, int places, bool cuts);

}  // namespace sixty::functions
