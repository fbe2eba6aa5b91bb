#pragma once

#include "actors/lib/functions/partial_kernel.hpp"

// The parts of `choose_text_kernel` and `choose_conversion_kernel`. Each gives nothing for what is not its
// own.
namespace sixty::functions {

/// A comparison key or a total order key.
quick_way key_way(const scalar& call);
/// A comparison or an IN list.
chosen_kernel choose_key_comparison(const scalar& condition);
/// LIKE, PATINDEX, CHARINDEX and REPLACE.
quick_way search_way(const scalar& call);
/// The functions that measure, cut or change the case of a text, and casts from text to text.
quick_way text_way(const scalar& call);
chosen_kernel choose_concatenation(const scalar& call);
/// ISJSON, and the functions that follow a constant path.
quick_way json_way(const scalar& call);
/// A field of a row of STRING_SPLIT's or OPENJSON's.
quick_way unpacking_way(const scalar& call);
/// HASHBYTES, and the distribution hash of a text.
quick_way hash_way(const scalar& call);

quick_way date_way(const scalar& call);
quick_way format_way(const scalar& call);
/// ISNUMERIC, PARSE and TRY_PARSE.
quick_way parse_way(const scalar& call);
/// The functions whose names end in FROMPARTS.
quick_way from_parts_way(const scalar& call);
/// A call that reads or gives a datetimeoffset. It works through `date_way` where it can.
chosen_kernel choose_offset_kernel(const scalar& call);
/// Casts to and from sql_variant.
quick_way variant_way(const scalar& call);
/// Casts to and from text. It passes the others on to `date_cast_way`.
quick_way cast_way(const scalar& call);
quick_way date_cast_way(const scalar& call);

}  // namespace sixty::functions
