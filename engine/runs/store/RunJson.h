#pragma once

#include "runs/store/RunMessage.h"
#include "runs/store/RunRecord.h"

/// The JSON in a run folder. Each parser throws InputError naming `source`, and passes over keys that it does not
/// know, so that a format can gain some.
namespace strata {

std::string formatRunRecord(const RunRecord& record);
RunRecord parseRunRecord(std::string_view text, const std::string& source);

/// One line of messages.jsonl, with its line break.
std::string formatMessage(const RunMessage& message);
RunMessage parseMessage(std::string_view line, const std::string& source);
/// A last line that is only half written is left out.
std::vector<RunMessage> parseMessages(std::string_view text, const std::string& source);

struct RunPosition;

/// What a checkpoint holds beside its tensors.
std::string formatCheckpointNote(const RunPosition& position, const Scores& scores);
std::pair<RunPosition, Scores> parseCheckpointNote(std::string_view text, const std::string& source);

} // namespace strata
