#pragma once

#include "data/corpus/Corpus.h"

/// From labels as they are written to what a loss reads.
namespace strata::data {

/// Each text as the name of a class: trimmed, in NFC and, if all are whole numbers, without a trailing ".0".
std::vector<std::string> classNames(const std::vector<std::string>& texts);

/// The different labels of those of a part's samples that exist.
std::vector<std::string> writtenLabels(const Part& part);

/// Makes the rows and labels of the corpus's parts, and decides what kind the labels are.
void gatherRows(Corpus& corpus, Remarks& remarks);

/// Works out the classes or the alphabet, and takes the rows whose labels cannot be used out of the splits.
void resolveLabels(Corpus& corpus, Remarks& remarks, const Progress& progress);

/// Takes rows out of every split, and names them under a heading that starts with `what`.
void leaveOutRows(Corpus& corpus, Remarks& remarks, std::string_view what,
                  const std::function<std::optional<std::string>(std::uint32_t row)>& fault);

} // namespace strata::data
