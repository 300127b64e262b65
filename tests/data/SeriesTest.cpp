#include "core/Random.h"
#include "data/Fixtures.h"
#include "data/Inputs.h"
#include "data/Survey.h"

#include <QDateTime>
#include <QTimeZone>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace strata;

class SeriesTest : public QObject {
    Q_OBJECT

    using Floats = std::vector<float>;

    const Task m_task{{4, 1}, {2}, &taskWithLoss("mse")};
    test::Scratch m_scratch;

    /// A day's value is its number, from 1 January 2024 on.
    static std::vector<std::string> days(int first, int end, const QString& format = "yyyy-MM-dd")
    {
        std::vector<std::string> rows;
        for (int day = first; day < end; ++day) {
            const QDateTime time(QDate(2024, 1, 1).addDays(day), QTime(15, 30), QTimeZone::utc());
            rows.push_back(fmt::format("\"{}\",{}\n", QLocale::c().toString(time, format).toStdString(), day));
        }
        return rows;
    }

    Dataset open(const std::vector<std::string>& rows, const Lineage& lineage = {},
                 const std::string& header = "day,sales\n") const
    {
        m_scratch.write("s.csv", std::accumulate(rows.begin(), rows.end(), header));
        const Experiment experiment = test::experimentIn(
            m_scratch, R"("train": {"path": "s.csv", "time_column": "day"}, "validation": 0.2, "scale": "none")",
            m_task);
        return {experiment, m_task, {}, lineage};
    }

    Survey survey(const std::string& table) const
    {
        return surveyAnyData({.train = {.paths = {m_scratch.write("any.csv", table)}}}, m_scratch.path());
    }

private slots:
    void windowsAreFollowedByTheirTargets()
    {
        const Batch batch = test::everything(open(days(0, 60)));
        QCOMPARE(Floats(batch.inputs.begin(), batch.inputs.begin() + 8), (Floats{0, 1, 2, 3, 1, 2, 3, 4}));
        QCOMPARE(Floats(batch.targets.begin(), batch.targets.begin() + 4), (Floats{4, 5, 5, 6}));
    }

    void theSplitsShareNoStep()
    {
        const Dataset dataset = open(days(0, 60));
        QCOMPARE(dataset.split(Split::Train).size(), 40);
        QCOMPARE(dataset.split(Split::Validation).size(), 10);
        QCOMPARE(std::ranges::max(test::everything(dataset).targets), 44.0F);
        QCOMPARE(std::ranges::min(test::everything(dataset, Split::Validation).inputs), 45.0F);
    }

    void moreHistoryMovesNothingTrainedIntoValidation()
    {
        const SplitRecord record = open(days(0, 60)).record();
        for (const SplitRecord& lineage : {record, record.handedDown()}) {
            const Dataset longer = open(days(-200, 60), {.record = lineage});
            QCOMPARE(std::ranges::min(test::everything(longer, Split::Validation).inputs), 45.0F);
        }
        QCOMPARE(std::ranges::max(test::everything(open(days(0, 300), {.record = record})).targets), 44.0F);
    }

    void timesAreReadAsPeopleWriteThem()
    {
        const Batch expected = test::everything(open(days(0, 60)));
        for (const char* format :
             {"dd/MM/yyyy", "M/d/yyyy", "M/d/yy h:mm AP", "dd.MM.yyyy HH:mm", "d-MMM-yy", "MMM d, yyyy", "yyyyMMdd",
              "yyyy-MM-ddTHH:mm:ss.zzzZ", "yyyy-MM-dd HH:mm:ss+01:00"}) {
            std::vector<std::string> rows = days(0, 60, format);
            std::ranges::reverse(rows);
            QVERIFY2(test::everything(open(rows)).inputs == expected.inputs, format);
        }
    }

    void aMissingDayIsAGapAndNeverATarget()
    {
        std::vector<std::string> rows = days(0, 60);
        rows.erase(rows.begin() + 5);
        const Batch batch = test::everything(open(rows));
        QCOMPARE(Floats(batch.inputs.begin(), batch.inputs.begin() + 4), (Floats{3, 4, 4, 6}));
        QCOMPARE(Floats(batch.targets.begin(), batch.targets.begin() + 2), (Floats{7, 8}));
    }

    void severalSeriesAreNeverMixed()
    {
        std::vector<std::string> rows;
        for (const std::string& row : days(0, 60)) {
            rows.push_back("north," + row);
            rows.push_back("south," + row.substr(0, row.size() - 1) + ".5\n");
        }
        const Dataset dataset = open(rows, {}, "shop,day,sales\n");
        QCOMPARE(dataset.resolved().train.options.text("series_column"), "shop");
        const Batch batch = test::everything(dataset);
        QCOMPARE(batch.samples, 80);
        for (int sample = 0; sample < batch.samples; ++sample)
            QCOMPARE(batch.targets[2 * sample + 1] - batch.inputs[4 * sample], 5.0F);
    }

    void whatCannotBeReadIsNamed()
    {
        std::vector<std::string> twice = days(0, 30);
        std::ranges::copy(days(0, 30), std::back_inserter(twice));
        VERIFY_CONTAINS(test::inputErrorOf([&] { open(twice); }), "series_column");
        VERIFY_CONTAINS(test::inputErrorOf([&] { open(days(0, 5)); }), "a window of 4 steps that 2 more follow");
        VERIFY_CONTAINS(test::inputErrorOf([&] { open(days(0, 60, "'week' d")); }), "cannot be read as times");
    }

    void theLastWindowToPredictEndsWithTheFile()
    {
        const Data resolved = open(days(0, 60)).resolved();
        const std::vector<std::string> rows = days(100, 105);
        const auto file =
            m_scratch.write("new.csv", std::accumulate(rows.begin(), rows.end(), std::string("day,sales\n")));
        Floats inputs;
        std::string time;
        readInputs({file}, resolved, m_task.input, 8,
                   {.onBatch = [&](const auto&, const Batch& batch) { inputs = batch.inputs; },
                    .onUnreadable = [&](const std::string& message) { time = message; },
                    .onIds = [&](const auto& ids) { time = ids.back().front().text; }});
        QCOMPARE(time, "2024-04-14");
        QCOMPARE(inputs, (Floats{100, 101, 102, 103, 101, 102, 103, 104}));
    }

    void aSeriesIsToldFromRowsWithDates()
    {
        std::string series = "date,temperature,holiday\n";
        std::string sales = "date,area,price\n";
        Random random(1, Purpose::Synthesis);
        for (int day = 0; day < 700; ++day) {
            const std::string date = QDate(2024, 1, 1).addDays(day).toString(Qt::ISODate).toStdString();
            series += fmt::format("{},{:.2f},{}\n", date,
                                  0.01 * day + std::sin(day * 2 * M_PI / 7) + 0.2 * random.normal(), day % 2);
            sales += fmt::format("{},{:.1f},{}\n", date, random.uniform(30, 200), random.between(100, 160));
        }
        const Survey found = survey(series);
        QCOMPARE(found.format, "series");
        QCOMPARE(found.options.texts("target_columns"), std::vector<std::string>{"temperature"});
        QCOMPARE((std::vector{found.task.input, found.task.output}), (std::vector<Shape>{{48, 2}, {7}}));
        QCOMPARE(survey(sales).format, "table");
        QCOMPARE(survey(sales).task.type->traits.loss, "mse");
    }
};

STRATA_TEST(SeriesTest)
#include "SeriesTest.moc"
