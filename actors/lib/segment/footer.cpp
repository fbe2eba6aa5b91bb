#include "actors/lib/segment/footer.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "actors/lib/segment/thrift_reader.hpp"

namespace sixty::parquet {
namespace {

[[noreturn]] void fail_encrypted() {
  fail(errc::bad_file,
       "It is encrypted Parquet, which sixty cannot read. Write it again without encryption.");
}

void apply_converted_type(schema_element& element, converted_type converted) {
  using enum converted_type;
  const auto counts_seconds = [&](annotation meaning, std::uint32_t digits) {
    element.meaning = meaning;
    element.scale = digits;
  };
  switch (converted) {
    case utf8:
    case enumeration:
    case json: element.meaning = annotation::text; return;
    case bson: element.meaning = annotation::opaque; return;
    case map:
    case map_key_value: element.meaning = annotation::map; return;
    case list: element.meaning = annotation::list; return;
    case decimal: element.meaning = annotation::decimal; return;
    case date: element.meaning = annotation::date; return;
    case interval: element.meaning = annotation::interval; return;
    case time_millis: return counts_seconds(annotation::time, 3);
    case time_micros: return counts_seconds(annotation::time, 6);
    case timestamp_millis: return counts_seconds(annotation::timestamp, 3);
    case timestamp_micros: return counts_seconds(annotation::timestamp, 6);
    default: break;
  }
  if (converted < uint8 || converted > int64) return;
  element.meaning = annotation::integer;
  element.is_signed = converted >= int8;
  element.precision = 8U << (static_cast<int>(converted) - static_cast<int>(uint8)) % 4;
}

void read_time_type(thrift_reader& in, schema_element& element, annotation meaning) {
  element.meaning = meaning;
  in.fields([&](int id) {
    if (id == 1) element.is_utc = in.boolean();
    if (id == 2) in.fields([&](int unit) { element.scale = 3 * std::clamp(unit, 1, 3); });
  });
}

/// One that came after this reader is left as `none`, as the format asks.
void read_logical_type(thrift_reader& in, int kind, schema_element& element) {
  switch (kind) {
    case 1:
    case 4:
    case 12: element.meaning = annotation::text; return;
    case 2: element.meaning = annotation::map; return;
    case 3: element.meaning = annotation::list; return;
    case 5:
      element.meaning = annotation::decimal;
      return in.fields([&](int id) {
        if (id == 1) element.scale = in.size32();
        if (id == 2) element.precision = in.size32();
      });
    case 6: element.meaning = annotation::date; return;
    case 7: return read_time_type(in, element, annotation::time);
    case 8: return read_time_type(in, element, annotation::timestamp);
    case 10:
      element.meaning = annotation::integer;
      return in.fields([&](int id) {
        if (id == 1) element.precision = in.size32();
        if (id == 2) element.is_signed = in.boolean();
      });
    case 13:
    case 17:
    case 18: element.meaning = annotation::opaque; return;
    case 14: element.meaning = annotation::uuid; return;
    case 15: element.meaning = annotation::float16; return;
    default: return;
  }
}

schema_element read_schema_element(thrift_reader& in) {
  schema_element element;
  std::optional<converted_type> converted;
  bool has_name = false;
  const auto size_or_zero = [&] { return std::clamp<std::int64_t>(in.integer(), 0, INT32_MAX); };
  in.fields([&](int id) {
    has_name |= id == 4;
    switch (id) {
      case 1: element.stored = static_cast<physical_type>(in.size(7)); break;
      case 2: element.length = size_or_zero(); break;
      case 3: element.occurs = static_cast<repetition>(std::min<std::int64_t>(size_or_zero(), 2)); break;
      case 4: element.name = in.binary(); break;
      case 5: element.children = size_or_zero(); break;
      case 6: converted = static_cast<converted_type>(in.integer()); break;
      case 7: element.scale = size_or_zero(); break;
      case 8: element.precision = size_or_zero(); break;
      case 9: element.field_id = in.integer(); break;
      case 10: in.fields([&](int kind) { read_logical_type(in, kind, element); }); break;
      default: break;
    }
  });
  require(has_name, "a column has no name");
  if (converted && element.meaning == annotation::none) apply_converted_type(element, *converted);
  if (element.children > 0) element.stored.reset();
  require(element.stored != physical_type::fixed || element.length > 0, "a column's values have no size");
  return element;
}

/// Nothing if another program has moved the chunk since, and copied what was said of it.
std::optional<chunk_location> offsets_in(std::string_view note, const chunk_location& instants) {
  std::istringstream numbers{std::string(note)};
  std::uint64_t owner = 0;
  chunk_location found{.value_count = instants.value_count};
  unsigned compression = 0;
  if (!(numbers >> owner >> found.offset >> found.size >> compression) || owner != instants.offset)
    return std::nullopt;
  found.compression = static_cast<codec>(compression);
  return found;
}

/// From a list of keys and values. Empty if the key is not there.
std::string_view read_note(thrift_reader& in, std::string_view key) {
  std::string_view found;
  in.elements([&] {
    std::array<std::string_view, 2> pair;
    in.fields([&](int part) {
      if (part == 1 || part == 2) pair.at(part - 1) = in.binary();
    });
    if (pair[0] == key) found = pair[1];
  });
  return found;
}

void read_column_metadata(thrift_reader& in, chunk_metadata& chunk) {
  chunk_location& location = chunk.location;
  std::int64_t dictionary_offset = 0;
  std::string_view offsets_note;
  in.fields([&](int id) {
    if (id == 4) location.compression = in.choice<codec>();
    if (id == 5) location.value_count = in.size();
    if (id == 6) chunk.uncompressed_size = in.integer();
    if (id == 7) location.size = in.size();
    if (id == 8) offsets_note = read_note(in, offsets_key);
    if (id == 9) location.offset = in.size();
    if (id == 11) dictionary_offset = in.integer();
    if (id != 12) return;
    in.fields([&](int statistic) {
      if (statistic == 5) chunk.greatest = in.binary();
      if (statistic == 6) chunk.least = in.binary();
    });
  });
  // Writers put 0 for a page that is not there.
  if (dictionary_offset >= std::ssize(magic) &&
      (location.offset == 0 || std::cmp_less(dictionary_offset, location.offset))) {
    location.offset = dictionary_offset;
  }
  if (!offsets_note.empty()) chunk.offsets = offsets_in(offsets_note, location);
}

chunk_metadata read_chunk(thrift_reader& in) {
  chunk_metadata chunk;
  bool has_metadata = false;
  in.fields([&](int id) {
    has_metadata |= id == 3;
    if (id == 1 && !in.binary().empty()) {
      fail(errc::bad_file, "It only describes other Parquet files. Load those in its place.");
    }
    if (id == 3) read_column_metadata(in, chunk);
    if (id == 8 || id == 9) fail_encrypted();
  });
  require(has_metadata, "a column has no metadata");
  return chunk;
}

row_group_metadata read_row_group(thrift_reader& in) {
  row_group_metadata group;
  bool has_rows = false;
  in.fields([&](int id) {
    has_rows |= id == 3;
    if (id == 1) in.elements([&] { group.chunks.push_back(read_chunk(in)); });
    if (id == 3) group.rows = in.size();
  });
  require(has_rows, "a row group has no count of rows");
  return group;
}

byte_buffer footer_bytes(const os::readable& source) {
  constexpr std::size_t tail_size = sizeof(std::uint32_t) + magic.size();
  const std::uint64_t file_size = source.size();
  std::array<char, tail_size> tail{};
  require(file_size >= magic.size() + tail_size, "it is too short");
  source.read_at(file_size - tail_size, tail.data(), tail_size);
  const std::string_view ending(&tail[sizeof(std::uint32_t)], magic.size());
  if (ending == "PARE") fail_encrypted();
  require(ending == magic, "it has no footer");
  const auto size = load<std::uint32_t>(tail.data());
  require(size <= std::min(file_size - tail_size - magic.size(), gibibyte), "its footer is too long");
  byte_buffer bytes;
  bytes.resize(size);
  bytes.resize(source.read_at(file_size - tail_size - size, bytes.data(), size));
  return bytes;
}

}  // namespace

std::size_t schema_element::value_size() const {
  switch (stored.value_or(physical_type::boolean)) {
    case physical_type::int32:
    case physical_type::float32: return 4;
    case physical_type::int64:
    case physical_type::float64: return 8;
    case physical_type::int96: return 12;
    case physical_type::fixed: return length;
    default: return 0;
  }
}

footer read_footer(const os::readable& source) {
  footer read{.bytes = footer_bytes(source)};
  thrift_reader in(read.bytes.view());
  bool has_groups = false;
  in.fields([&](int id) {
    has_groups |= id == 4;
    if (id == 2) in.elements([&] { read.schema.push_back(read_schema_element(in)); });
    if (id == 4) in.elements([&] { read.groups.push_back(read_row_group(in)); });
  });
  require(has_groups && !read.schema.empty(), "its footer is incomplete");
  read.schema[0].stored.reset();
  const auto leaves =
      std::ranges::count_if(read.schema, [](const auto& each) { return each.stored.has_value(); });
  for (const row_group_metadata& group : read.groups) {
    require(std::ssize(group.chunks) == leaves, "a row group has the wrong number of columns");
  }
  return read;
}

group_range groups_within(const footer& read, std::uint64_t first, std::uint64_t end,
                          std::uint64_t file_size) {
  group_range found;
  std::uint64_t middle = 0;
  for (const row_group_metadata& group : read.groups) {
    if (!group.chunks.empty()) {
      const chunk_location& last = group.chunks.back().location;
      middle = std::clamp(group.chunks[0].location.offset / 2 + last.offset / 2 + last.size / 2, middle,
                          file_size - 1);
    }
    found.first += middle < first ? 1 : 0;
    found.end += middle < end ? 1 : 0;
  }
  return found;
}

}  // namespace sixty::parquet
