#include "evaluation/Answer.h"

#include "evaluation/Inference.h"
#include "exchange/Csv.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace strata {
namespace {

/// They share the cell "prediction", where a spreadsheet cannot use them.
std::span<const float> severalNumbers(const Answer& answer)
{
    return answer.numbers.size() > 1 ? answer.numbers : std::span<const float>();
}

} // namespace

Answer answerOf(const TrainedModel& model, const Prediction& prediction)
{
    const TaskType& task = model.experiment.training.task(model.plan);
    const Vocabulary vocabulary = vocabularyOf(model.experiment.data);
    WordedPrediction wording = task.word(prediction, vocabulary);
    Answer answer{
        .label = std::move(wording.label), .numbers = std::move(wording.numbers), .confidence = prediction.confidence};
    if (task.takes(LabelKind::Classes) || task.traits.predictsFlags)
        answer.probabilities = prediction.outputs;
    if (answer.probabilities.size() == 1 && task.analysedAs(model.plan.output, vocabulary).takes(LabelKind::Classes))
        answer.probabilities = {1 - prediction.outputs.front(), prediction.outputs.front()};
    return answer;
}

AnswerTable::AnswerTable(Question question, bool waits, Write write)
    : m_question(std::move(question)), m_waits(waits), m_write(std::move(write))
{
}

void AnswerTable::add(const Answer& answer)
{
    for (const RowId& id : answer.ids) {
        if (isEmpty() && std::ranges::count(m_idColumns, id.column) == 0)
            m_idColumns.push_back(id.column);
    }
    m_waiting.push_back(answer);
    if (!m_waits)
        finish();
}

void AnswerTable::finish()
{
    if (!m_waiting.empty() && isEmpty()) {
        m_header = {"input", "prediction", "confidence"};
        for (const std::string& column : m_idColumns)
            m_header.push_back(headingFor(column));
        for (std::size_t output = 0; output < m_waiting.front().probabilities.size(); ++output)
            m_header.push_back(csvField("probability_" + m_question.names.at(output)));
        for (std::size_t output = 0; output < severalNumbers(m_waiting.front()).size(); ++output)
            m_header.push_back(csvField("predicted_" + m_question.names.at(output)));
        m_write(fmt::format("{}\n", fmt::join(m_header, ",")));
    }
    for (const Answer& answer : std::exchange(m_waiting, {})) {
        std::vector<std::string> cells{csvField(answer.input),
                                       answer.numbers.empty() ? csvField(answer.label)
                                                              : fmt::format("{}", fmt::join(answer.numbers, " ")),
                                       answer.confidence ? fmt::format("{:.6g}", *answer.confidence) : ""};
        for (const std::string& column : m_idColumns) {
            const auto id = std::ranges::find(answer.ids, column, &RowId::column);
            cells.push_back(id == answer.ids.end() ? "" : csvField(id->text));
        }
        for (const float probability : answer.probabilities)
            cells.push_back(fmt::format("{:.6g}", probability));
        for (const float number : severalNumbers(answer))
            cells.push_back(fmt::format("{}", number));
        m_write(fmt::format("{}\n", fmt::join(cells, ",")));
    }
}

/// Row names have no heading, and the columns of a table without a header have only numbers.
std::string AnswerTable::headingFor(const std::string& column) const
{
    std::string heading = column.find_first_not_of("0123456789") == std::string::npos ? "id" : column;
    while (std::ranges::count(m_header, heading) > 0 ||
           (heading != column && std::ranges::count(m_idColumns, heading) > 0))
        heading.insert(0, "row_");
    return csvField(heading);
}

} // namespace strata
