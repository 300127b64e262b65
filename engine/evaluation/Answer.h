#pragma once

#include "data/Inputs.h"
#include "evaluation/Question.h"

namespace strata {

/// What a model makes of one input.
struct Answer {
    /// Its path, then "[3]" for a row of an array or a table.
    std::string input;
    /// The class or the text; for binary_cross_entropy, the outputs that are on, and for masks the classes that were
    /// found, parted by semicolons.
    std::string label;
    /// In place of a label, for mse on data without classes.
    std::vector<float> numbers;
    std::optional<double> confidence;
    /// Of a row of a table or a manifest. For masks, the file that was written and each class's area.
    std::vector<RowId> ids;
    /// One for each of Question::names, where those are classes or labels.
    std::vector<float> probabilities;
};

/// Words a prediction. It leaves the input and its ids to the caller.
Answer answerOf(const TrainedModel& model, const Prediction& prediction);

/// Writes answers as CSV: the input, the prediction, the confidence, each kind of id, and each class's probability or
/// each of several numbers.
class AnswerTable {
public:
    using Write = std::function<void(const std::string& line)>;

    /// If it `waits`, nothing is written before finish(), so that a later answer may still bring a column.
    AnswerTable(Question question, bool waits, Write write);

    void add(const Answer& answer);
    void finish();
    bool isEmpty() const { return m_header.empty(); }

private:
    std::string headingFor(const std::string& column) const;

    Question m_question;
    bool m_waits;
    Write m_write;
    std::vector<std::string> m_idColumns;
    std::vector<std::string> m_header;
    std::vector<Answer> m_waiting;
};

} // namespace strata
