#include "data/sources/Headings.h"

#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <string>
#include <vector>

namespace strata::data {
namespace {

using WordSet = std::set<std::string, std::less<>>;

struct GroupNoun {
    std::string_view word;
    /// Whether the word is enough without "id" or the like.
    bool standsAlone = false;
};

/// From the largest groups to the smallest.
constexpr auto groupNouns = std::to_array<GroupNoun>({{"patient", true},
                                                      {"subject", true},
                                                      {"participant", true},
                                                      {"subj", true},
                                                      {"usubj"},
                                                      {"mrn", true},
                                                      {"pat"},
                                                      {"pt"},
                                                      {"sub"},
                                                      {"person"},
                                                      {"donor"},
                                                      {"case"},
                                                      {"study"},
                                                      {"exam"},
                                                      {"accession"},
                                                      {"scan", true},
                                                      {"series"},
                                                      {"lesion"}});

/// In lower case: "passenger" and "id" for "PassengerId" and "passenger.ID", and "no" for "#".
std::vector<std::string> wordsOf(std::string_view heading)
{
    std::vector<std::string> words{""};
    for (unsigned char before = ' '; const unsigned char byte : heading) {
        const bool isLetter = std::isalnum(byte) || byte >= 0x80;
        if (!isLetter || (std::isupper(byte) && std::islower(before)))
            words.emplace_back(byte == '#' ? "no" : "");
        if (isLetter)
            words.back() += lowerAscii(std::string(1, static_cast<char>(byte)));
        before = byte;
    }
    std::erase(words, "");
    return words;
}

std::string lettersOf(std::string_view heading)
{
    std::string letters;
    for (const std::string& word : wordsOf(heading))
        letters += word;
    return letters;
}

bool isNamedAfter(std::string_view letters, const GroupNoun& noun)
{
    static const WordSet endings{"id",  "ids", "uid",    "uuid", "guid", "instanceuid", "identifier", "no",   "nr",
                                 "nbr", "num", "number", "code", "key",  "name",        "idx",        "index"};
    if (letters.starts_with(noun.word)) {
        letters.remove_prefix(noun.word.size());
        return letters.empty() ? noun.standsAlone : endings.contains(letters);
    }
    if (letters.starts_with("id") && letters.substr(2) == noun.word)
        return true;
    return noun.standsAlone && letters.ends_with("id") && letters.substr(0, letters.size() - 2).ends_with(noun.word);
}

/// Things that rows are counted or named by, and that are written in one word with "id".
const WordSet& countedThings()
{
    static const WordSet nouns{"row",         "sample",      "record",   "user",     "customer",  "client",  "item",
                               "image",       "img",         "file",     "order",    "account",   "product", "member",
                               "employee",    "student",     "entry",    "session",  "object",    "obj",     "serial",
                               "visit",       "transaction", "specimen", "obs",      "passenger", "unique",  "instance",
                               "observation", "loan",        "invoice",  "encounter"};
    return nouns;
}

} // namespace

std::optional<int> groupRankOf(std::string_view heading)
{
    const std::string letters = lettersOf(heading);
    const auto* noun = std::ranges::find_if(groupNouns, [&](const auto& each) { return isNamedAfter(letters, each); });
    return noun == groupNouns.end() ? std::nullopt : std::optional(static_cast<int>(noun - groupNouns.begin()));
}

bool namesId(std::string_view heading)
{
    static const WordSet idWords{"id", "uid", "uuid", "guid", "identifier"};
    static const WordSet whole{"index", "idx", "rowname", "rownames", "rownum", "rownumber", "rowindex", "level0"};
    const std::vector<std::string> words = wordsOf(heading);
    if (words.empty())
        return false;
    const std::string letters = lettersOf(heading);
    const bool isUnnamed = heading.starts_with("Unnamed: 0") || heading == "...1"; // From pandas and readr.
    return isUnnamed || idWords.contains(words.front()) || idWords.contains(words.back()) || whole.contains(letters) ||
           (letters.ends_with("id") && countedThings().contains(letters.substr(0, letters.size() - 2)));
}

bool mayNameId(std::string_view heading)
{
    static const WordSet counters{"no", "nr", "num", "number", "key", "code", "name", "index", "idx"};
    static const WordSet whole{"sno", "slno", "srno", "pk", "pid", "sid"};
    const std::vector<std::string> words = wordsOf(heading);
    if (words.size() == 1)
        return counters.contains(words[0]) || countedThings().contains(words[0]) || whole.contains(words[0]);
    return whole.contains(lettersOf(heading)) ||
           (words.size() > 1 && countedThings().contains(words.front()) && counters.contains(words.back()));
}

} // namespace strata::data
