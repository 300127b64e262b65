#include "data/corpus/SplitRecord.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <span>

namespace strata {
namespace {

static_assert(std::endian::native == std::endian::little, "The file holds its words as they lie in memory.");

using Word = std::uint64_t;
constexpr std::string_view recordSignature = "STRATA-SAMPLES-1";

void appendWords(std::string& bytes, std::span<const Word> words)
{
    bytes.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
}

void appendWord(std::string& bytes, Word word)
{
    appendWords(bytes, {&word, 1});
}

/// Takes up to `count` words from the front.
std::vector<Word> takeWords(std::string_view& bytes, std::size_t count)
{
    std::vector<Word> words(std::min(count, bytes.size() / sizeof(Word)));
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word)));
    return words;
}

Word takeWord(std::string_view& bytes)
{
    const std::vector<Word> words = takeWords(bytes, 1);
    return words.empty() ? 0 : words.front();
}

} // namespace

std::optional<Split> SplitRecord::splitOf(std::uint64_t key) const
{
    if (std::ranges::binary_search(inherited, key))
        return Split::Train;
    for (const Split split : allSplits) {
        if (std::ranges::binary_search(of(split).keys, key))
            return split;
    }
    return std::nullopt;
}

std::string SplitRecord::fingerprint() const
{
    std::string bytes;
    for (const Members& members : splits)
        appendWord(bytes, members.fingerprint);
    return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

SplitRecord SplitRecord::handedDown() const
{
    SplitRecord heir{.inherited = inherited};
    addKeys(heir.inherited, of(Split::Train).keys);
    return heir;
}

void addKeys(SplitRecord::Keys& keys, const std::vector<std::uint64_t>& more)
{
    keys.insert(keys.end(), more.begin(), more.end());
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    keys.shrink_to_fit();
}

std::string formatSplitRecord(const SplitRecord& record)
{
    std::string bytes(recordSignature);
    appendWord(bytes, record.inherited.size());
    appendWords(bytes, record.inherited);
    for (const SplitRecord::Members& members : record.splits) {
        appendWord(bytes, members.size);
        appendWord(bytes, members.fingerprint);
        appendWord(bytes, members.keys.size());
        appendWords(bytes, members.keys);
    }
    appendWord(bytes, XXH3_64bits(bytes.data(), bytes.size()));
    return bytes;
}

std::optional<SplitRecord> parseSplitRecord(std::string_view bytes)
{
    if (!bytes.starts_with(recordSignature))
        return std::nullopt;
    const Word checksum = XXH3_64bits(bytes.data(), bytes.size() - sizeof(Word));
    bytes.remove_prefix(recordSignature.size());

    SplitRecord record;
    record.inherited = takeWords(bytes, takeWord(bytes));
    for (SplitRecord::Members& members : record.splits) {
        members.size = static_cast<std::int64_t>(takeWord(bytes));
        members.fingerprint = takeWord(bytes);
        members.keys = takeWords(bytes, takeWord(bytes));
    }
    if (takeWord(bytes) != checksum)
        return std::nullopt;
    return record;
}

} // namespace strata
