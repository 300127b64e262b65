#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "data/formats/SampleFile.h"
#include "data/sources/SourceFormats.h"
#include "evaluation/Inference.h"
#include "exchange/Csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace strata::cli {
namespace {

/// Prints answers as CSV, with a further column for each kind of id that they have.
class AnswerTable {
public:
    /// Of several inputs or masks, a later one may bring a column, so the rows have to wait for the last.
    explicit AnswerTable(bool waits) : m_waits(waits) {}

    void add(const Answer& answer)
    {
        std::vector<std::string> ids(m_idColumns.size());
        for (const RowId& id : answer.ids) {
            const std::size_t at = std::ranges::find(m_idColumns, id.column) - m_idColumns.begin();
            if (at == m_idColumns.size()) {
                m_idColumns.push_back(id.column);
                ids.emplace_back();
            }
            ids[at] = csvField(id.text);
        }
        const std::string prediction =
            answer.numbers.empty() ? csvField(answer.label) : fmt::format("{}", fmt::join(answer.numbers, " "));
        const std::string confidence = answer.confidence ? fmt::format("{:.6g}", *answer.confidence) : "";
        ids.insert(ids.begin(), {csvField(answer.input), prediction, confidence});
        m_rows.push_back(std::move(ids));
        if (!m_waits)
            print();
    }

    void print()
    {
        if (!m_rows.empty() && m_header.empty()) {
            m_header = {"input", "prediction", "confidence"};
            for (const std::string& column : m_idColumns)
                m_header.push_back(headingFor(column));
            fmt::print("{}\n", fmt::join(m_header, ","));
        }
        for (std::vector<std::string>& row : std::exchange(m_rows, {})) {
            row.resize(m_header.size());
            fmt::print("{}\n", fmt::join(row, ","));
        }
    }

    bool isEmpty() const { return m_header.empty(); }

private:
    /// Row names have no heading, and the columns of a table without a header have only numbers.
    std::string headingFor(const std::string& column) const
    {
        std::string heading = column.find_first_not_of("0123456789") == std::string::npos ? "id" : column;
        while (std::ranges::count(m_header, heading) > 0 ||
               (heading != column && std::ranges::count(m_idColumns, heading) > 0))
            heading.insert(0, "row_");
        return csvField(heading);
    }

    bool m_waits;
    std::vector<std::string> m_idColumns;
    std::vector<std::string> m_header;
    std::vector<std::vector<std::string>> m_rows;
};

int predict(const Arguments& arguments)
{
    const TrainedModel model = openTrainedModel(arguments);
    Inference inference(model, arguments.text("--device"), arguments.count("--threads").value_or(0));
    AnswerTable table(arguments.texts("INPUT").size() > 1 ||
                      model.experiment.training.task(model.plan).takes(LabelKind::Masks));
    std::int64_t unread = 0;
    constexpr int mostNamed = 100;
    inference.predict(
        {arguments.texts("INPUT").begin(), arguments.texts("INPUT").end()},
        [&](const Answer& answer) { table.add(answer); },
        [&](const std::string& message) {
            if (++unread <= mostNamed)
                tell(RunMessage::Level::Error, message);
        },
        [](const std::string& message) { tell(RunMessage::Level::Warning, message); },
        arguments.has("--masks") ? arguments.text("--masks") : "");
    table.print();
    if (unread > mostNamed)
        tell(RunMessage::Level::Error, fmt::format("{} more could not be read.", unread - mostNamed));
    if (table.isEmpty() && unread == 0)
        throw InputError("There are no samples in {}.", fmt::join(arguments.texts("INPUT"), ", "));
    return unread == 0 ? Done : BadInput;
}

} // namespace

Command predictCommand()
{
    return {.name = "predict",
            .help = "Print a run's predictions for new samples, as CSV",
            .options = {runArgument,
                        {.name = "INPUT",
                         .help = fmt::format("Samples in {}; folders of them; or {}", data::sampleFormatTitles(),
                                             data::sourceFormatTitles()),
                         .takes = Option::Takes::Texts},
                        {.name = "--masks",
                         .help = "Write each predicted mask into this folder, on its input's own grid",
                         .valueName = "DIR"},
                        checkpointOption,
                        weightsOption,
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = predict};
}

} // namespace strata::cli
